package openstack

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/openstack/cinder"
	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// noteGrowth tells of volumes that outgrow their pool. That fails no apply.
func noteGrowth(pass *rule.Pass, t *demand.Target) {
	grown := map[string]int64{}
	for _, change := range t.ChangedVolumes {
		pools, _ := t.Pools().Get(rule.Aside)
		volume, seen := change.Volume.Get(rule.Aside)
		size, _ := rule.Arg(change.Instance, "size").Int().Get(rule.Aside)
		growth := size - change.OldSizeGB
		if !seen || growth <= 0 {
			continue
		}
		at := slices.IndexFunc(pools, func(pool cloud.Pool) bool { return pool.Name == volume.Existing.Pool })
		if at < 0 || pools[at].Unbounded {
			continue
		}
		pool := pools[at]
		grown[pool.Name] += growth
		_, free := cinder.Room(pool, t.TypeOf(volume.Existing))
		if grown[pool.Name] > free {
			pass.Refuse(change.Instance, rule.Refusal{
				Severity: report.SeverityNote,
				Summary:  "a volume will keep its old size, although the apply reports success",
				Evidence: fmt.Sprintf("It grows by %d GiB, and pool %s has %d GiB free.", growth, pool.Name, max(free, 0)),
			})
		}
	}
}

// noteBurstOfCopies warns of many images being copied to volumes at once. How long
// one takes depends on the back end, which no API shows.
func noteBurstOfCopies(pass *rule.Pass, t *demand.Target) {
	// Fewer copies than this at once are no burden on a storage back end.
	const burst = 5
	var copying []*apply.Instance
	for _, s := range t.Servers {
		if !s.CopiesImage {
			continue
		}
		// A small raw image is cloned rather than converted wherever the back end can.
		image, _ := s.Image.Get(rule.Aside)
		if image == nil || image.DiskFormat != "raw" || image.Size >= 1<<30 {
			copying = append(copying, s.Instance)
		}
	}
	if len(copying) < burst || pass.Effort != rule.Full || pass.AtOnce(copying) < burst {
		return
	}
	retries := t.Settings.Number("DEFAULT.block_device_allocate_retries", 60)
	interval := t.Settings.Number("DEFAULT.block_device_allocate_retries_interval", 3)
	finding := &rule.Finding{About: copying}
	finding.Severity = report.SeverityNote
	finding.Summary = fmt.Sprintf("%d servers copy an image to a boot volume at once", pass.AtOnce(copying))
	finding.Evidence = []string{
		fmt.Sprintf("Nova waits %.0f seconds for each volume, and then fails the server for good.", retries*interval),
	}
	finding.Fix = "If copies are slow on this cloud, apply with a lower -parallelism, " +
		"or make the volumes as resources of their own."
	pass.Report(finding)
}
