package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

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

// bind finds what the volume controller would give a claim.
func (t *target) bind(c *claim) {
	if c.class != nil && !t.sound(c.class) || slices.ContainsFunc(t.volumes, func(v *volume) bool { return !t.sound(v.PersistentVolume) }) {
		c.doubt = "may bind to a class or a volume that is not wholly known before the apply"
		return
	}
	if name := c.Spec.VolumeName; name != "" {
		v := named(t.volumes, name)
		if v == nil {
			c.unbound = fmt.Sprintf("Its volume %s does not exist.", name)
			t.doubtMissing(c, "names a volume that does not exist")
		} else if why := v.mismatch(c); why != "" {
			c.unbound = fmt.Sprintf("Its volume %s %s.", name, why)
		} else {
			c.volume, v.takenBy = v, c
		}
		return
	}
	for _, v := range t.volumes {
		if v.mismatch(c) == "" {
			c.candidates = append(c.candidates, v)
		}
	}
	reserved := slices.IndexFunc(c.candidates, func(v *volume) bool { return v.Spec.ClaimRef != nil })
	switch {
	case reserved >= 0 || len(c.candidates) > 0 && !c.waitsForPod():
		c.volume, c.candidates = c.candidates[max(reserved, 0)], nil
		c.volume.takenBy = c
	case c.class != nil && c.class.Provisioner != "kubernetes.io/no-provisioner":
		t.provision(c)
	case len(c.candidates) == 0:
		t.explainNoVolume(c)
	}
}

func (t *target) explainNoVolume(c *claim) {
	class := classNameOf(c.PersistentVolumeClaim)
	switch {
	case c.class != nil:
		class = c.class.Name
		c.unbound, c.fix = fmt.Sprintf("The class %q has no provisioner", class), "Add a volume that matches, or ask for one that there is."
	case class != "":
		c.unbound, c.fix = fmt.Sprintf("There is no class %q", class), "Create the StorageClass, or correct storageClassName."
	default:
		c.unbound, c.fix = "It has no class, nor a default one", "Set storageClassName, or mark a StorageClass as the default."
	}
	var others []string
	taken := 0
	for _, v := range slices.Backward(t.volumes) {
		if v.Spec.StorageClassName != class {
			continue
		}
		if v.takenBy != nil || v.Status.Phase == corev1.VolumeBound {
			taken++
		} else {
			others = append(others, v.Name+" "+v.mismatch(c))
		}
	}
	if taken > 0 {
		others = append(others, fmt.Sprintf("%d taken by other claims", taken))
	}
	c.unbound += fmt.Sprintf(", and no volume offers %s: %s.", model.Amount(sizeOf(c.PersistentVolumeClaim), "bytes"), cmp.Or(model.List(others), "there is none"))
	t.doubtMissing(c, "has no class that provisions and no volume")
}

func (t *target) provision(c *claim) {
	driver := cmp.Or(migrated[c.class.Provisioner], c.class.Provisioner)
	installed := named(eventual[*storagev1.CSIDriver](t, "CSIDriver", ""), driver) != nil ||
		slices.ContainsFunc(live[*storagev1.CSINode](t, "csinodes"), func(n *storagev1.CSINode) bool { return driverOn(n, driver) != nil })
	switch {
	case c.Spec.Selector != nil:
		c.unbound = "A claim with a selector is never provisioned"
	case !c.isNew && !c.waitsForPod():
		c.doubt = "is still waiting for the provisioner " + driver
	case driver == ebsDriver && ptr.Deref(c.Spec.VolumeMode, "") != corev1.PersistentVolumeBlock &&
		(slices.Contains(c.Spec.AccessModes, corev1.ReadWriteMany) || slices.Contains(c.Spec.AccessModes, corev1.ReadOnlyMany)):
		c.unbound, c.fix = "The EBS driver provisions no file system for many nodes", "Ask for ReadWriteOnce, or use a class of EFS."
	case !installed && zonalDisk(driver) && t.planned == nil && t.readable(model.ClaimUnbound, c.by.Instance, "csinodes", "csidrivers"):
		c.unbound, c.fix = fmt.Sprintf("The class %q needs the driver %s, which the cluster does not have", c.class.Name, driver), "Install the driver."
		t.doubtMissing(c, "needs the driver "+driver)
	case !installed:
		t.check.Assume(fmt.Sprintf("the provisioner %s runs, and has room for new volumes", driver))
	default:
		t.check.Assume(fmt.Sprintf("the provisioner %s has room for new volumes", driver))
	}
	if c.unbound != "" && len(c.candidates) > 0 {
		c.unbound = "" // Its pod can still choose among those that exist.
		return
	}
	if c.unbound != "" {
		c.unbound += ", and no free volume matches."
		return
	}
	pv := &corev1.PersistentVolume{}
	pv.Name, pv.Spec.AccessModes, pv.Spec.CSI = "of claim "+c.Name, c.Spec.AccessModes, &corev1.CSIPersistentVolumeSource{Driver: driver}
	if len(c.class.AllowedTopologies) > 0 && len(c.candidates) == 0 {
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: asNodeSelector(c.class.AllowedTopologies)}
	}
	c.volume, c.candidates = t.newVolume(pv), nil
	c.volume.provisioned = true
}

func asNodeSelector(topologies []corev1.TopologySelectorTerm) *corev1.NodeSelector {
	selector := &corev1.NodeSelector{}
	for _, topology := range topologies {
		var term corev1.NodeSelectorTerm
		for _, e := range topology.MatchLabelExpressions {
			term.MatchExpressions = append(term.MatchExpressions, corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpIn, Values: e.Values})
		}
		selector.NodeSelectorTerms = append(selector.NodeSelectorTerms, term)
	}
	return selector
}

func driverOn(n *storagev1.CSINode, name string) *storagev1.CSINodeDriver {
	if at := slices.IndexFunc(n.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return d.Name == name }); at >= 0 {
		return &n.Spec.Drivers[at]
	}
	return nil
}

func (t *target) checkClaims() {
	for _, c := range t.claims {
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
	if wait.Pending() || unsound || len(c.users) == 0 && len(t.unseen) > 0 {
		t.check.Unchecked(model.ClaimUnbound, fmt.Sprintf("%s may wait for a pod that never comes", o.Address), "set wait_until_bound = false", o.Instance)
		return
	}
	why := "no pod of this plan mounts it"
	if len(c.users) > 0 {
		why = c.users[0].Address.String() + " is made only after the claim"
	}
	t.check.Refuse(o.Instance, model.Refusal{
		Rule: model.ClaimUnbound, Summary: "the apply waits for a claim that binds only once a pod uses it", Error: "context deadline exceeded",
		Evidence: fmt.Sprintf("The class %q is WaitForFirstConsumer, wait_until_bound is true, and %s.", c.class.Name, why),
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
