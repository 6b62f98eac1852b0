package kube

import (
	"fmt"
	"path"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
)

var volumeNotAvailable = Rule{Kind: rule.VolumeNotAvailable, Run: eachTarget(checkDisks), Doc: `
A volume that a pod mounts is followed to its disk on AWS, Compute Engine or
OpenStack. The pod never starts if that disk is broken or gone, or is held by a
machine outside the cluster. Without credentials for that cloud, a disk that no
running pod has is unchecked.

A claim can grow only if its StorageClass has allowVolumeExpansion.`}

func checkDisks(pass *rule.Pass, t *target) {
	for _, claim := range t.Bindings(pass) {
		if claim.Grows && (claim.Class == nil || !ptr.Deref(claim.Class.AllowVolumeExpansion, false)) {
			refuseGrowth(pass, claim)
		}
		if claim.Volume != nil && claim.Pods > 0 {
			checkDisk(pass, t, claim)
		}
	}
}

func refuseGrowth(pass *rule.Pass, claim *cluster.Claim) {
	from := words.Amount(object.SizeOf(claim.PersistentVolumeClaim), "bytes")
	to := words.Amount(object.AmountOf("storage", claim.Requested), "bytes")
	pass.Refuse(claim.By.Instance, rule.Refusal{
		Summary:  fmt.Sprintf("the claim %s/%s cannot grow", claim.Namespace, claim.Name),
		Evidence: fmt.Sprintf("It would grow from %s to %s, and has no class with allowVolumeExpansion.", from, to),
		Error: "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc " +
			"must support resize",
		Fix:      "Set allowVolumeExpansion on the class if its driver can do that, or copy the data to a new claim.",
		Inherent: true,
	})
}

func checkDisk(pass *rule.Pass, t *target, claim *cluster.Claim) {
	v := claim.Volume
	user := claim.Users[0].Instance
	disk, _ := v.Disk.Get(pass, user)
	if disk.Doubt != nil {
		pass.Unchecked(disk.Doubt, user)
	}
	strangers, _ := t.outsiders(disk.Holders).Get(pass, user)
	refusal := rule.Refusal{
		Summary:  fmt.Sprintf("the disk behind the claim %s/%s cannot be attached", claim.Namespace, claim.Name),
		Error:    "AttachVolume.Attach failed (FailedAttachVolume)",
		Stage:    rule.AtBuild,
		Inherent: true,
	}
	switch {
	case disk.Broken != "":
		refusal.Evidence = fmt.Sprintf("The volume %s is the disk %s, whose state is %q.", v.Name, v.Handle, disk.Broken)
		refusal.Fix = "Restore the disk from a snapshot, and point a new volume at it."
	case len(strangers) == 0:
		return
	case slices.ContainsFunc(pass.Instances, func(other *apply.Instance) bool { return frees(other, v.Handle, strangers) }):
		// Kubernetes tries again until the attachment succeeds.
		return
	default:
		refusal.Evidence = fmt.Sprintf("The volume %s is the disk %s, which is attached to %s. That is no node of this cluster.",
			v.Name, v.Handle, words.List(strangers))
		refusal.Fix = "Detach the disk there, once nothing writes to it."
	}
	pass.Refuse(user, refusal)
}

// outsiders returns the machines, as their cloud names them, that are no nodes of the cluster.
func (t *target) outsiders(machines []string) rule.Fact[[]string] {
	return rule.Derive(func(r rule.Reader) []string {
		if len(machines) == 0 {
			return nil
		}
		inside := map[string]bool{}
		nodes, _ := cluster.Live[*corev1.Node](t.Cluster, "").Get(r)
		for _, n := range nodes {
			inside[n.Name] = true
			inside[path.Base(n.Spec.ProviderID)] = true
		}
		csiNodes, _ := cluster.Live[*storagev1.CSINode](t.Cluster, "").Get(r)
		for _, n := range csiNodes {
			for _, driver := range n.Spec.Drivers {
				inside[path.Base(driver.NodeID)] = true
			}
		}
		return slices.DeleteFunc(slices.Clone(machines), func(machine string) bool { return inside[machine] })
	})
}

// frees reports whether the instance is an attachment of the disk, or one of its holders,
// and is destroyed.
func frees(instance *apply.Instance, handle string, holders []string) bool {
	was := func(name string) string { return path.Base(instance.Prior(name).Text()) }
	holds := was("volume_id") == handle || was("disk") == path.Base(handle) || slices.Contains(holders, was("id"))
	return holds && instance.Action.Destroys()
}
