package openstack

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/model"
)

var attachmentLimit = model.Rule{Name: model.AttachmentLimit, Doc: `
Where nova.conf sets [compute] max_disk_devices_to_attach, a server may have no
more disks than that, its root disk included. By default there is no limit.`}

func (t *target) checkDiskCounts() {
	most := int64(t.settings.number("compute.max_disk_devices_to_attach", -1))
	if most < 0 {
		return
	}
	var order []string
	limits := map[string]*model.Limit{}
	limitOf := func(key, name string, used int) *model.Limit {
		if limits[key] == nil {
			order, limits[key] = append(order, key), &model.Limit{
				Rule: model.AttachmentLimit, Name: "the disks allowed on " + name, Max: most, Used: int64(used),
				Error: fmt.Sprintf("The maximum allowed number of disk devices (%d) to attach to a single instance has been exceeded.", most),
			}
		}
		return limits[key]
	}
	for _, a := range t.attachments {
		switch existing := t.serversByID[a.serverID]; {
		case !a.instance.Is(attachType):
		case existing != nil:
			disks := len(existing.Volumes)
			if !existing.VolumeBacked {
				disks++
			}
			limitOf(existing.ID, fmt.Sprintf("server %q", existing.Name), disks).Claims.Take(a.instance, 1)
		case a.server != nil:
			name := a.server.Address.String()
			limitOf(name, name, max(len(a.server.After.Get("block_device").Items()), 1)).Claims.Take(a.instance, 1)
		default:
			t.check.Unknown(model.AttachmentLimit, a.instance, "instance_id")
		}
	}
	for _, instance := range t.instances {
		if limit := limits[instance.Before.Get("instance_id").Text()]; limit != nil && instance.Is(attachType) {
			limit.Claims.Free(instance, 1)
		}
	}
	for _, key := range order {
		t.check.Limit(*limits[key])
	}
}
