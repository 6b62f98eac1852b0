package gce

import (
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
			e.checkZoneExists(instance, l.place)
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
