package kube

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var volumeNotAvailable = model.Rule{Name: model.VolumeNotAvailable, Doc: `
Where AWS, Google or OpenStack credentials are configured, a volume that a pod
mounts is followed to its disk. The pod never starts if that disk is broken or
gone, or is held by a machine outside the cluster. Without such credentials the
disk is assumed to be in order.`}

// A disk is what a cloud says of the disk behind a volume.
type disk struct {
	section    model.Section
	permission string
	// missing means that the login sees no such disk. Only a GCE path names its
	// account, so elsewhere the login may just be the wrong one.
	missing bool
	// broken is a state in which it cannot be attached.
	broken string
	zones  []string
	// holders are the machines that keep others from attaching it.
	holders []string
}

// mountedDisks returns the claims whose volumes exist as disks and are used by pods.
func (t *target) mountedDisks() []*claim {
	return slices.DeleteFunc(slices.Clone(t.claims), func(c *claim) bool {
		return c.volume == nil || c.volume.provisioned || c.pods == 0 || c.volume.handle == "" ||
			!slices.Contains([]string{ebsDriver, gceDriver, cinderDriver}, c.volume.driver)
	})
}

func (t *target) askForDisks(query *cloud.Query) {
	for _, c := range t.mountedDisks() {
		switch v := c.volume; {
		case v.handle == unknownText:
		case v.driver == ebsDriver:
			query.AskAWSVolume(t.awsRegion(), v.handle)
		case v.driver == gceDriver && t.gcePath(v) != "":
			query.AskGCEDisk(t.gcePath(v))
		case v.driver == cinderDriver && t.OpenStack:
			at := slices.IndexFunc(query.OpenStack, func(q cloud.OpenStackQuery) bool { return q.Selector == cloud.OpenStackSelector{} })
			if at < 0 {
				at, query.OpenStack = len(query.OpenStack), append(query.OpenStack, cloud.OpenStackQuery{})
			}
			query.OpenStack[at].Volumes = true
		}
	}
}

var awsRegion = regexp.MustCompile(`^[a-z]{2}(-[a-z]+)+-\d+`)

// awsRegion is that of the nodes, or "" for the environment's.
func (t *target) awsRegion() string {
	for _, n := range live[*corev1.Node](t, "nodes") {
		if region := awsRegion.FindString(cmp.Or(n.Labels[corev1.LabelTopologyRegion], zoneIn(n.Labels))); region != "" {
			return region
		}
	}
	return ""
}

// gcePath returns "" for a disk whose zone or project cannot be told.
func (t *target) gcePath(v *volume) string {
	project, location := "", zoneIn(v.Labels)
	if parts := strings.Split(v.handle, "/"); len(parts) == 6 {
		project, location = parts[1], parts[3]
	}
	for _, n := range live[*corev1.Node](t, "nodes") {
		if rest, is := strings.CutPrefix(n.Spec.ProviderID, "gce://"); is && (project == "" || project == "UNSPECIFIED") {
			project, _, _ = strings.Cut(rest, "/")
		}
	}
	if project == "" || location == "" || project == "UNSPECIFIED" || location == "UNSPECIFIED" || strings.Contains(location, "__") {
		return ""
	}
	return cloud.GCEDiskPath(project, location, path.Base(v.handle))
}

func (t *target) ebsDisk(v *volume) disk {
	section := t.check.Snapshot.FindAWSVolume(t.awsRegion(), v.handle)
	d := disk{section: section, permission: "ec2:DescribeVolumes", missing: section.Data == nil}
	if found := section.Data; found != nil {
		if d.zones = []string{found.Zone}; !slices.Contains([]string{"available", "in-use", "creating"}, found.State) {
			d.broken = found.State
		}
		for _, attachment := range found.Attachments {
			if !found.MultiAttach && attachment.State != "detaching" {
				d.holders = append(d.holders, cmp.Or(attachment.Instance, "a service of AWS"))
			}
		}
	}
	return d
}

func (t *target) gceDisk(v *volume) disk {
	location := t.gcePath(v)
	section := t.check.Snapshot.FindGCEDisk(location)
	d := disk{section: section, permission: "compute.disks.get", missing: section.Data == nil}
	if found := section.Data; found != nil {
		if d.zones = found.ReplicaZones; strings.Contains(location, "/zones/") {
			d.zones = []string{strings.Split(location, "/")[3]}
		}
		if !slices.Contains([]string{"READY", "CREATING", "RESTORING"}, found.Status) {
			d.broken = found.Status
		}
		shared := strings.HasSuffix(found.AccessMode, "_MANY") || slices.Contains(v.Spec.AccessModes, corev1.ReadWriteMany)
		for _, user := range found.Users {
			if !shared && (!v.readOnly || user.Mode == "READ_WRITE") {
				d.holders = append(d.holders, path.Base(user.Instance))
			}
		}
	} else if section.OK() {
		d.missing, d.broken = false, "gone"
	}
	return d
}

func (t *target) cinderDisk(v *volume) disk {
	project := cmp.Or(t.check.Snapshot.FindOpenStack(cloud.OpenStackSelector{}), &cloud.OpenStack{})
	d := disk{section: project.Volumes, permission: "volume:get_all", missing: true}
	for _, found := range project.Volumes.Data {
		if found.ID != v.handle {
			continue
		}
		if d.missing = false; strings.HasPrefix(found.Status, "error") || found.Status == "deleting" || found.Status == "maintenance" {
			d.broken = found.Status
		}
		for _, server := range found.Servers {
			if !found.Multiattach {
				d.holders = append(d.holders, cmp.Or(server, "a host outside Nova"))
			}
		}
	}
	return d
}

var noLogin = regexp.MustCompile(`(?i)\bno (\w+ )*(credentials|region)\b`)

func (t *target) checkDisks() {
	for _, c := range t.mountedDisks() {
		v := c.volume
		if v.handle == unknownText {
			t.followPlannedDisk(v)
			continue
		}
		d := map[string]func(*volume) disk{ebsDriver: t.ebsDisk, gceDriver: t.gceDisk, cinderDriver: t.cinderDisk}[v.driver](v)
		about := c.users[0].Instance
		switch {
		case d.section.State() == cloud.NotAsked || d.section.State() == cloud.Failed && noLogin.MatchString(d.section.Why()):
			t.check.Assume(fmt.Sprintf("the disks of %s exist, are free and are where their volumes say; they were not read from their cloud", v.driver))
		case !t.check.Readable(d.section, model.VolumeNotAvailable, "the disk "+v.handle, d.permission, about):
		case d.missing:
			t.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("the disk %s of volume %s is gone, or is in an account that the login does not see", v.handle, v.Name),
				"log in to the cluster's own account; if that is the one, restore the disk", about)
		default:
			v.diskZones = d.zones
			t.checkDisk(c, d)
		}
	}
}

// followPlannedDisk takes the zone of a disk that the same plan makes.
func (t *target) followPlannedDisk(v *volume) {
	o := t.owners[v.PersistentVolume]
	if o == nil {
		return
	}
	source := o.After.Get("spec").First().Get("persistent_volume_source").First()
	for _, handle := range []plan.Value{source.Get("csi").First().Get("volume_handle"), source.Get("aws_elastic_block_store").First().Get("volume_id")} {
		if made := t.check.Follow(o.Instance, handle, "aws_ebs_volume", "google_compute_disk"); made != nil {
			v.diskZones = strings.Fields(cmp.Or(made.After.Get("availability_zone").Text(), made.After.Get("zone").Text()))
		}
	}
}

func (t *target) checkDisk(c *claim, d disk) {
	v, about := c.volume, c.users[0].Instance
	refusal := model.Refusal{
		Rule: model.VolumeNotAvailable, Stage: model.AtBuild, Error: "AttachVolume.Attach failed (FailedAttachVolume)",
		Summary: fmt.Sprintf("the disk behind the claim %s/%s cannot be attached", c.Namespace, c.Name),
	}
	nodes := live[*corev1.Node](t, "nodes")
	strangers := slices.DeleteFunc(d.holders, func(machine string) bool {
		return slices.ContainsFunc(nodes, func(n *corev1.Node) bool {
			return n.Name == machine || strings.HasSuffix(n.Spec.ProviderID, "/"+machine)
		})
	})
	switch {
	case d.broken != "":
		refusal.Evidence = fmt.Sprintf("The volume %s is the disk %s, whose state is %q.", v.Name, v.handle, d.broken)
		refusal.Fix = "Restore the disk from a snapshot, and point a new volume at it."
	case len(strangers) == 0 || !t.readable(model.VolumeNotAvailable, about, "nodes"):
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
