package kube

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A disk is what a cloud says of the disk behind a volume.
type disk struct {
	section    model.Section
	permission string
	// missing means that the login sees no such disk. Only a GCE path names its
	// account, so elsewhere the login may just be the wrong one.
	missing bool
	// broken is a state in which it cannot be attached.
	broken string
	// unsure says, as a predicate, why whether it can be cannot be told.
	unsure string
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
			} else if !shared && user.Mode == "" {
				d.unsure = "is attached to " + path.Base(user.Instance) + ", in a mode that could not be read"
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
		} else if found.Status != "available" && found.Status != "in-use" {
			d.unsure = "is in the state " + found.Status + ", which may or may not pass"
		}
		for _, server := range found.Servers {
			if !found.Multiattach {
				d.holders = append(d.holders, cmp.Or(server, "a host outside Nova"))
			}
		}
	}
	return d
}
