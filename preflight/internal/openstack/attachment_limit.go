package openstack

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var attachmentLimit = Rule{Kind: rule.AttachmentLimit, Run: eachTarget(checkDiskCounts), Doc: `
Where nova.conf sets [compute] max_disk_devices_to_attach, a server may have no
more disks than that, its root disk included. By default there is no limit.`}

func checkDiskCounts(pass *rule.Pass, t *demand.Target) {
	most := int64(t.Settings.Number("compute.max_disk_devices_to_attach", -1))
	if most < 0 && t.Unreached == nil {
		return
	}
	var ledger rule.Ledger[demand.Machine]
	for _, attachment := range t.Attachments.Get(pass) {
		if !attachment.Instance.Is(demand.AttachType) {
			continue
		}
		if t.Unreached != nil {
			// Its settings are not known either.
			pass.Unchecked(t.Unreached, attachment.Instance)
			continue
		}
		server, known := attachment.Server.Get(pass, attachment.Instance)
		if known {
			ledger.On(server).Take(attachment.Instance, 1)
		}
	}
	for _, server := range ledger.Taken() {
		claims := ledger.On(server)
		for _, old := range t.Instances {
			if server.Existing != nil && old.Is(demand.AttachType) && old.Prior("instance_id").Text() == server.Existing.ID {
				claims.Free(old, 1)
			}
		}
		disks, _ := server.Disks().Get(pass, claims.Takers()...)
		pass.Limit(rule.Limit{
			Name:   "the disks allowed on " + server.Label(),
			Max:    most,
			Used:   int64(disks),
			Claims: *claims,
			Error: fmt.Sprintf(
				"The maximum allowed number of disk devices (%d) to attach to a single instance has been exceeded.", most),
		})
	}
}
