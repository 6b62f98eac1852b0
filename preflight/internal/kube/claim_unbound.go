package kube

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var claimUnbound = model.Rule{Name: model.ClaimUnbound, Doc: `
A claim binds to a free volume of its class, size, mode and access, or else its
class provisions one. It stays Pending if neither happens, and so do its pods.
Each replica of a StatefulSet has claims of its own. With WaitForFirstConsumer,
the volume must be in reach of a node that takes the pod.

The provider's wait_until_bound is true by default. On a WaitForFirstConsumer
class it waits for a pod, while the pod's resource waits for the claim.`}

func (t *target) checkClaims() {
	for _, c := range t.claims {
		t.checkClaimLimits(c)
		t.checkExpansion(c)
		switch {
		case c.doubt != "":
			t.check.Unchecked(model.ClaimUnbound, fmt.Sprintf("the claim %s/%s %s", c.Namespace, c.Name, c.doubt), "check again once that is in place", c.by.Instance)
		case c.unbound != "":
			t.reportUnbound(c)
		default:
			t.checkWait(c)
			t.checkEarlyZone(c)
		}
	}
}

func (t *target) reportUnbound(c *claim) {
	finding := &model.Finding{About: []*model.Instance{c.by.Instance}, Finding: report.Finding{
		Rule: model.ClaimUnbound, Severity: report.SeverityFail, Failing: 1, FailingMax: 1, Fix: c.fix,
		Summary:  fmt.Sprintf("the claim %s/%s will not bind", c.Namespace, c.Name),
		Evidence: []string{c.unbound}, Error: "pod has unbound immediate PersistentVolumeClaims",
	}}
	if c.waitsForPod() {
		finding.Error = "node(s) didn't find available persistent volumes to bind"
	}
	if w := c.madeFor; w != nil {
		finding.Summary, finding.Evidence[0] = fmt.Sprintf("claims of %s will not bind", w.id()), c.Name+": "+c.unbound
		finding.MoreRemedies = func() []model.Remedy { return t.fewerReplicas([]*workload{w}) }
	}
	for _, w := range c.users {
		if w.Instance != c.by.Instance {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("The pods of %s will stay Pending.", w.id()))
		}
	}
	t.check.Merge(finding)
}

// checkWait finds the claim whose resource waits for a pod that never comes.
func (t *target) checkWait(c *claim) {
	o, wait := c.by, c.by.After.Get("wait_until_bound")
	if o.kind != "PersistentVolumeClaim" || !o.blocks || !o.Action.Creates() || !c.waitsForPod() || wait.Text() == "false" ||
		c.volume != nil && !c.volume.provisioned {
		return
	}
	later := t.check.Graph.Descendants(o.Take)
	mounts := func(v corev1.Volume) bool {
		return v.PersistentVolumeClaim != nil && v.PersistentVolumeClaim.ClaimName == c.Name
	}
	if slices.ContainsFunc(c.users, func(w *workload) bool { return !later[w.Take] && w.kind != "CronJob" }) ||
		slices.ContainsFunc(live[*corev1.Pod](t, "pods"), func(pod *corev1.Pod) bool {
			return pod.Namespace == c.Namespace && !t.leaving[pod] && slices.ContainsFunc(pod.Spec.Volumes, mounts)
		}) {
		return
	}
	unsound := slices.ContainsFunc(t.objects, func(other *object) bool { return other.demands() && !other.sound() && !later[other.Take] })
	if wait.Pending() || unsound || len(c.users) == 0 && len(t.unseen.installers) > 0 {
		t.check.Unchecked(model.ClaimUnbound, fmt.Sprintf("%s may wait for a pod that never comes", o.Address), "set wait_until_bound = false", o.Instance)
		return
	}
	why := "no pod of this plan mounts it"
	if len(c.users) > 0 {
		why = c.users[0].Address.String() + " is made only after the claim"
	}
	t.check.Refuse(o.Instance, model.Refusal{
		Rule: model.ClaimUnbound, Summary: "the apply waits for a claim that binds only once a pod uses it",
		Evidence: fmt.Sprintf("The class %q is WaitForFirstConsumer, wait_until_bound is true, and %s. The apply ends with \"context deadline exceeded\".", c.class.Name, why),
		Remedy: &model.Remedy{
			Suggestion: report.Suggestion{Kind: "set-field", Resource: o.Address.Resource().String(), Summary: "Set wait_until_bound = false on " + o.Address.Resource().String()},
			Edit: func(change *plan.Change) plan.Value {
				if change.Block != o.Block {
					return change.After
				}
				return change.After.With("wait_until_bound", plan.ValueOf(false))
			},
		},
	})
}
