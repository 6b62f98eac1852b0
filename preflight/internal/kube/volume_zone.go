package kube

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = model.Rule{Name: model.VolumeZoneMismatch, Doc: `
A pod can run only where its volumes are: by their node affinity, their zone
label, and the zone of the disk itself where that could be read. This is the
finding when a node would take the pod but for that. A class that provisions
zonal disks at once, without waiting for the pod, is a risk where the pod cannot
run in every zone.`}

var attachmentLimit = model.Rule{Name: model.AttachmentLimit, Doc: `
A CSINode says how many volumes of a driver its node can hold. The volumes of
the pods on the node count against that, each once. This is the finding when a
node would take the pod but for that limit.`}

// checkEarlyZone finds the disk whose zone is chosen before its pod's is known.
func (t *target) checkEarlyZone(c *claim) {
	if c.volume == nil || !c.volume.provisioned || c.waitsForPod() || !zonalDisk(c.volume.driver) {
		return
	}
	for _, w := range c.users {
		accepted := map[string]bool{}
		for _, n := range t.nodes(false) {
			if zone := zoneIn(n.Labels); zone != "" && c.volume.reaches(n, false) {
				accepted[zone] = accepted[zone] || n.refusal(w.pod, true) == ""
			}
		}
		zones := slices.Sorted(maps.Keys(accepted))
		closed := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return accepted[zone] })
		if len(closed) == 0 || len(closed) == len(zones) {
			continue
		}
		t.check.Refuse(w.Instance, model.Refusal{
			Rule: model.VolumeZoneMismatch, Severity: report.SeverityRisk, Error: "node(s) had volume node affinity conflict",
			Summary: fmt.Sprintf("a disk for %s may be made in a zone where its pod cannot run", w.id()),
			Evidence: fmt.Sprintf("The class %q makes the disk at once, in any of %s. No node in %s accepts the pod.",
				c.class.Name, model.List(zones), model.List(closed)),
			Fix: "Use a class with volumeBindingMode: WaitForFirstConsumer.",
		})
	}
}
