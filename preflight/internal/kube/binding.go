package kube

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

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
			if doubt := t.mayBring("PersistentVolume"); doubt != "" {
				c.unbound, c.doubt = "", "names a volume that does not exist, but "+doubt
			}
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
	installed := named(eventual[*storagev1.CSIDriver](t, "CSIDriver", ""), driver) != nil || t.runsOnNodes(driver)
	switch {
	case c.Spec.Selector != nil:
		c.unbound = "A claim with a selector is never provisioned"
	case !c.isNew && !c.waitsForPod():
		c.doubt = "is still waiting for the provisioner " + driver
	case refusesSharing(driver, c.Spec):
		c.unbound = fmt.Sprintf("The driver %s provisions no file system for many nodes", driver)
		c.fix = "Ask for ReadWriteOnce, or use a class of a network file system."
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
	if c.Spec.DataSource != nil || c.Spec.DataSourceRef != nil {
		t.check.Assume(fmt.Sprintf("the data sources of the new claims in namespace %s exist and are ready", c.Namespace))
	}
	pv := &corev1.PersistentVolume{}
	pv.Name, pv.Spec.AccessModes, pv.Spec.CSI = "of claim "+c.Name, c.Spec.AccessModes, &corev1.CSIPersistentVolumeSource{Driver: driver}
	if len(c.class.AllowedTopologies) > 0 && len(c.candidates) == 0 {
		pv.Spec.NodeAffinity = &corev1.VolumeNodeAffinity{Required: asNodeSelector(c.class.AllowedTopologies)}
	}
	c.volume, c.candidates = t.newVolume(pv), nil
	c.volume.provisioned = true
}

func refusesSharing(driver string, spec corev1.PersistentVolumeClaimSpec) bool {
	if ptr.Deref(spec.VolumeMode, "") == corev1.PersistentVolumeBlock {
		return false
	}
	return slices.Contains(spec.AccessModes, corev1.ReadWriteMany) && (driver == ebsDriver || driver == gceDriver || driver == azureDriver) ||
		slices.Contains(spec.AccessModes, corev1.ReadOnlyMany) && driver == ebsDriver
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
