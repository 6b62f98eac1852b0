package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/model"
)

var multiAttachConflict = model.Rule{Name: model.MultiAttachConflict, Doc: `
The scheduler does not know that a ReadWriteOnce volume attaches to one node. A
second replica, or the new pod of a rolling update, is sent to another node and
never starts there. The same befalls a ReadOnlyMany volume on a GCE disk, unless
the PersistentVolume itself says readOnly: a pod's readOnly does not reach the
attachment. It is a fail if every replay of the scheduler parts the pods, and a
risk if it only might.`}

// exclusive reports whether only one node at a time can have the volume.
func (v *volume) exclusive() bool {
	modes := v.Spec.AccessModes
	if !v.attaches || slices.Contains(modes, corev1.ReadWriteMany) {
		return false
	}
	return !slices.Contains(modes, corev1.ReadOnlyMany) || v.driver == gceDriver && !v.readOnly && !v.provisioned
}

func (sc *scheduler) describeConflict(h *hazard, verb string, rollout bool, finding *model.Finding) {
	c := h.claim
	v := cmp.Or(append([]*volume{c.volume}, c.candidates...)...)
	finding.Rule, finding.Error = model.MultiAttachConflict, "Multi-Attach error for volume (FailedAttachVolume)"
	finding.Summary = fmt.Sprintf("pods of %s %s wait for a volume that another node holds", h.id(), verb)
	apart := fmt.Sprintf("With the volume on %s, a pod goes to %s.", sc.Bins[h.holder], sc.Bins[h.example])
	if slices.Contains(v.Spec.AccessModes, corev1.ReadOnlyMany) {
		finding.Error = "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE (FailedAttachVolume)"
		finding.Evidence = []string{fmt.Sprintf("The volume %s is ReadOnlyMany but lacks csi.readOnly, so its disk is attached read-write, to one node only.", v.Name), apart}
		if owner := sc.owners[v.PersistentVolume]; owner != nil && v.Spec.CSI != nil {
			finding.Remedies = []model.Remedy{owner.remedy("set-field", "Set csi.readOnly to true on "+owner.id().String(), at("spec.csi.readOnly", true))}
		}
		finding.Fix = fmt.Sprintf("Set readOnly: true in the source of the PersistentVolume %s. One that exists must be made again for that, "+
			"so set its reclaim policy to Retain first.", v.Name)
		return
	}
	finding.Evidence = []string{fmt.Sprintf("The claim %s is ReadWriteOnce, so its volume attaches to one node.", c.Name), apart}
	if rollout {
		finding.Summary = fmt.Sprintf("the rolling update of %s %s wait for a volume that its old pod holds", h.id(), verb)
		finding.Evidence = append(finding.Evidence, "The old pod stays until the new one is ready, and the new one waits for the volume.")
		finding.Remedies = h.gentlerRollouts()
		return
	}
	finding.Fix = "Give each pod a claim of its own with a StatefulSet, use a ReadWriteMany class, or keep the pods on one node with pod affinity."
	finding.MoreRemedies = func() []model.Remedy { return sc.fewerReplicas([]*workload{h.workload}) }
}
