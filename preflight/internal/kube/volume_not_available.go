package kube

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var volumeNotAvailable = model.Rule{Name: model.VolumeNotAvailable, Doc: `
Where AWS, Google or OpenStack credentials are configured, a volume that a pod
mounts is followed to its disk. The pod never starts if that disk is broken or
gone, or is held by a machine outside the cluster. Without such credentials the
disk is assumed to be in order.

A claim can grow only if its StorageClass has allowVolumeExpansion.`}

func (t *target) checkDisks() {
	for _, c := range t.mountedDisks() {
		v := c.volume
		if made := t.plannedDisk(v); made != nil {
			v.diskZones = strings.Fields(cmp.Or(made.After.Get("availability_zone").Text(), made.After.Get("zone").Text()))
			continue
		}
		if v.handle == unknownText {
			t.check.Assume(fmt.Sprintf("the disk of volume %s, which only the apply will name, is free and is where the volume says", v.Name))
			continue
		}
		d := map[string]func(*volume) disk{ebsDriver: t.ebsDisk, gceDriver: t.gceDisk, cinderDriver: t.cinderDisk}[v.driver](v)
		about := c.users[0].Instance
		switch {
		case d.section.State() == cloud.NotAsked || d.section.State() == cloud.NoLogin:
			t.check.Assume(fmt.Sprintf("the disks of %s exist, are free and are where their volumes say; they were not read from their cloud", v.driver))
		case !t.check.Readable(d.section, model.VolumeNotAvailable, "the disk "+v.handle, d.permission, about):
		case d.missing:
			t.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("the disk %s of volume %s is gone, or is in an account that the login does not see", v.handle, v.Name),
				"log in to the cluster's own account; if that is the one, restore the disk", about)
		default:
			if v.diskZones = d.zones; d.unsure != "" {
				t.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("the disk %s %s", v.handle, d.unsure), "look at the disk in its cloud, and check again", about)
			}
			t.checkDisk(c, d)
		}
	}
}

// plannedDisk returns the resource that makes the volume's disk, or nil.
func (t *target) plannedDisk(v *volume) *model.Instance {
	// A GCE disk has its name before it exists.
	for _, instance := range t.check.Instances {
		if v.driver == gceDriver && instance.Is("google_compute_disk", "google_compute_region_disk") && instance.Action.Creates() &&
			instance.After.Get("name").Text() == path.Base(v.handle) {
			return instance
		}
	}
	o := t.owners[v.PersistentVolume]
	if o == nil || v.handle != unknownText {
		return nil
	}
	source := o.After.Get("spec").First().Get("persistent_volume_source").First()
	for _, handle := range []plan.Value{
		source.Get("csi").First().Get("volume_handle"), source.Get("aws_elastic_block_store").First().Get("volume_id"),
		o.After.Get("manifest").Get("spec").Get("csi").Get("volumeHandle"),
	} {
		if made := t.check.Follow(o.Instance, handle, "aws_ebs_volume", "google_compute_disk", "openstack_blockstorage_volume_v3"); made != nil {
			return made
		}
	}
	return nil
}

// isNode reports whether a machine, as its cloud names it, is in the cluster.
func (t *target) isNode(machine string) bool {
	names := func(identifier string) bool { return path.Base(identifier) == machine }
	return slices.ContainsFunc(live[*corev1.Node](t, "nodes"), func(n *corev1.Node) bool { return n.Name == machine || names(n.Spec.ProviderID) }) ||
		slices.ContainsFunc(live[*storagev1.CSINode](t, "csinodes"), func(n *storagev1.CSINode) bool {
			return slices.ContainsFunc(n.Spec.Drivers, func(d storagev1.CSINodeDriver) bool { return names(d.NodeID) })
		})
}

func (t *target) checkDisk(c *claim, d disk) {
	v, about := c.volume, c.users[0].Instance
	refusal := model.Refusal{
		Rule: model.VolumeNotAvailable, Stage: model.AtBuild, Error: "AttachVolume.Attach failed (FailedAttachVolume)",
		Summary: fmt.Sprintf("the disk behind the claim %s/%s cannot be attached", c.Namespace, c.Name),
	}
	strangers := slices.DeleteFunc(d.holders, t.isNode)
	switch {
	case d.broken != "":
		refusal.Evidence = fmt.Sprintf("The volume %s is the disk %s, whose state is %q.", v.Name, v.handle, d.broken)
		refusal.Fix = "Restore the disk from a snapshot, and point a new volume at it."
	case len(strangers) == 0 || !t.readable(model.VolumeNotAvailable, about, "nodes", "csinodes"):
		return
	case slices.ContainsFunc(t.check.Instances, func(i *model.Instance) bool { return lets(i, v.handle, strangers) }):
		t.check.Assume(fmt.Sprintf("the plan frees the disk %s before its pod gives up", v.handle))
		return
	default:
		refusal.Evidence = fmt.Sprintf("The volume %s is the disk %s, which is attached to %s. That is no node of this cluster.", v.Name, v.handle, model.List(strangers))
		refusal.Fix = "Detach the disk there, once nothing writes to it."
	}
	t.check.Refuse(about, refusal)
}

// lets reports whether the instance is an attachment of the disk, or one of its
// holders, and is destroyed.
func lets(instance *model.Instance, handle string, holders []string) bool {
	was := func(name string) string { return path.Base(instance.Before.Get(name).Text()) }
	return instance.Action.Destroys() && (was("volume_id") == handle || was("disk") == path.Base(handle) || slices.Contains(holders, was("id")))
}

func (t *target) checkExpansion(c *claim) {
	if c.isNew || c.growth == nil || c.class != nil && (!t.sound(c.class) || ptr.Deref(c.class.AllowVolumeExpansion, false)) {
		return
	}
	t.check.Refuse(c.by.Instance, model.Refusal{
		Rule: model.VolumeNotAvailable, Summary: fmt.Sprintf("the claim %s/%s cannot grow", c.Namespace, c.Name),
		Evidence: fmt.Sprintf("It would grow from %s to %s, and has no class with allowVolumeExpansion.",
			model.Amount(sizeOf(c.PersistentVolumeClaim), "bytes"), model.Amount(amountOf("storage", c.requested), "bytes")),
		Error: "only dynamically provisioned pvc can be resized and the storageclass that provisions the pvc must support resize",
		Fix:   "Set allowVolumeExpansion on the class if its driver can do that, or copy the data to a new claim.",
	})
}
