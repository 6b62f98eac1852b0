package gce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A disk is one that exists, or that the plan makes. Its Type is empty, and its
// AccessMode is unknownMode, where the plan does not tell.
type disk struct {
	link
	cloud.GCEDisk
	// maker is nil for a disk that exists.
	maker *model.Instance
}

const unknownMode = "?"

func (d *disk) hyperdisk() bool { return strings.HasPrefix(d.Type, "hyperdisk-") }

func (e *estate) readDisks() {
	for _, instance := range e.instances {
		if !instance.Is(diskTypes...) {
			continue
		}
		if old, missing := e.linkOf(instance, instance.Before, "disks"); instance.Action != plan.Create && missing == "" {
			e.diskOwners[old] = instance
		}
		if !instance.Stays() {
			continue
		}
		if l, found := e.locate(instance, "disks"); found && instance.Action.Creates() {
			d := &disk{link: l, GCEDisk: describeDisk(instance.After), maker: instance}
			e.newDisks, e.disks[l], e.diskOf[instance] = append(e.newDisks, d), d, d
		}
	}
}

// textOr returns an argument, its default if it is left out, or "" if it is not known.
func textOr(value plan.Value, fallback string) string {
	if value.Unset() {
		return fallback
	}
	return nameOf(value.Text())
}

func describeDisk(object plan.Value) cloud.GCEDisk {
	multiWriter := object.Get("multi_writer").True()
	d := cloud.GCEDisk{
		Status: "READY", Type: textOr(object.Get("type"), "pd-standard"), MultiWriter: &multiWriter,
		AccessMode: object.Get("access_mode").Text(),
	}
	if object.Get("access_mode").Pending() || object.Get("multi_writer").Pending() {
		d.AccessMode = unknownMode
	}
	d.SizeGB, _ = object.Get("size").Int()
	if zones := object.Get("replica_zones"); len(texts(zones)) == len(zones.Items()) {
		for _, zone := range texts(zones) {
			d.ReplicaZones = append(d.ReplicaZones, nameOf(zone))
		}
	}
	return d
}

// diskAt returns the disk that will be at a link. It is nil if there is none, and
// also if that could not be told, in which case the gap is recorded.
func (e *estate) diskAt(user *model.Instance, l link) (d *disk, told bool) {
	if d = e.disks[l]; d != nil || !l.named() {
		return d, true
	}
	found := lookUp(e, user, l.path(), onDisks)
	if !e.check.Readable(found, model.VolumeNotAvailable, "disks in "+l.place.path(), "compute.disks.get", user) || found.Data == nil {
		return nil, found.OK()
	}
	d = &disk{link: l, GCEDisk: *found.Data}
	if owner := e.diskOwners[l]; owner != nil {
		if owner.Changed("access_mode") {
			d.AccessMode = describeDisk(owner.After).AccessMode
		}
		if owner.Before.Get("multi_writer").True() {
			d.MultiWriter = describeDisk(owner.Before).MultiWriter
		}
	}
	e.disks[l] = d
	return d, true
}

// publishers has the projects in which the provider looks for an image that is
// given by a bare name with this word in it.
var publishers = [][2]string{
	{"windows-sql", "windows-sql-cloud"}, {"windows", "windows-cloud"}, {"centos", "centos-cloud"}, {"coreos", "coreos-cloud"},
	{"debian", "debian-cloud"}, {"opensuse", "opensuse-cloud"}, {"rhel", "rhel-cloud"}, {"rocky-linux", "rocky-linux-cloud"},
	{"sles", "suse-cloud"}, {"ubuntu", "ubuntu-os-cloud"},
}

// imagePaths returns where the provider looks for an image or a snapshot, in its order.
func imagePaths(text, project string) (paths []string) {
	if before, after, found := strings.Cut(text, "global/"); found {
		return []string{parseLink(before+"global/x/x", "", place{project: project}).global().path() + "/global/" + after}
	}
	projects, kinds := []string{project}, []string{"images/", "images/family/"}
	if at := slices.IndexFunc(publishers, func(p [2]string) bool { return strings.Contains(text, p[0]) }); at >= 0 {
		projects = append(projects, publishers[at][1])
	}
	if owner, _, found := strings.Cut(text, "/"); owner == "family" && found {
		kinds = kinds[1:]
	} else if found {
		projects = []string{owner}
	}
	for _, kind := range kinds {
		for _, project := range projects {
			paths = append(paths, "projects/"+project+"/global/"+kind+nameOf(text))
		}
	}
	return paths
}

// origin returns the image or snapshot that a disk is made from, as imagePaths reads it.
func origin(image, snapshot plan.Value) string {
	if text := snapshot.Text(); text != "" && !strings.Contains(text, "/") {
		return "global/snapshots/" + text
	}
	return cmp.Or(snapshot.Text(), image.Text())
}

// imageSize returns the size of a disk that leaves it to its image, or zero after
// reporting why that cannot be told.
func (e *estate) imageSize(instance *model.Instance, image, project string) int64 {
	if image == "" {
		e.check.Unchecked(model.QuotaExceeded, "the size of a disk of "+instance.Address.Resource().String()+" is not known before the apply",
			"set the disk's size", instance)
		return 0
	}
	var candidates []cloud.Section[*cloud.GCEImage]
	for _, path := range imagePaths(image, project) {
		candidates = append(candidates, lookUp(e, instance, path, onImages))
	}
	for _, found := range candidates {
		if !e.check.Readable(found, model.QuotaExceeded, "the size of "+image,
			"compute.images.get, compute.images.getFromFamily or compute.snapshots.get", instance) {
			return 0
		}
		if found.Data != nil {
			return found.Data.DiskSizeGB
		}
	}
	if slices.ContainsFunc(e.check.Instances, func(other *model.Instance) bool {
		return other.Action.Creates() && other.Is("google_compute_image", "google_compute_snapshot")
	}) {
		return e.imageSize(instance, "", project)
	}
	e.missing(instance, "an image", "There is no image, family or snapshot "+image+".")
	return 0
}
