package gce

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// An attachment is a disk that the plan gives to an instance, or to each new
// member of a group.
type attachment struct {
	// Instance is the resource whose create or update attaches it.
	*model.Instance
	slot
	to    link
	count int64
	// machine is nil if the plan leaves the instance be.
	machine *machine
	// machineType is empty if it is not known.
	machineType string
	// disk is nil if the slot makes its own, or the disk cannot be used.
	disk *disk
}

func (e *estate) readAttachments() {
	for _, m := range e.machines {
		if m.old {
			continue
		}
		var had []slot
		resized := m.Action == plan.Update && m.Is(instanceTypes...)
		if resized {
			had = instanceSpec(m.Instance, m.Before).slots
		}
		for _, s := range m.slots {
			if s.scratch || resized && (s.boot || slices.ContainsFunc(had, func(was slot) bool { return sameAttachment(was, s, m.link.place) })) {
				continue
			}
			a := &attachment{Instance: m.Instance, slot: s, to: m.link, count: m.count, machine: m, machineType: m.machineType}
			if e.attachments = append(e.attachments, a); !s.makes() {
				e.attach(a, m.zones)
			}
		}
	}
	for _, instance := range e.instances {
		if instance.Is(attachType) && instance.Action.Creates() {
			e.readAttachResource(instance)
		}
	}
}

func (e *estate) readAttachResource(instance *model.Instance) {
	a := &attachment{Instance: instance, slot: readSlot(instance, instance.After), count: 1}
	a.source = instance.After.Get("disk")
	if value := instance.After.Get("instance"); value.Known() {
		near, missing := e.placeOf(instance, instance.After, "zone")
		if a.to = parseLink(value.Text(), "instances", near); a.to.project == "" || a.to.location == "" {
			e.unplaced(instance, missing)
			return
		}
	} else if m := e.machineOf[e.check.Follow(instance, value, instanceTypes...)]; m != nil {
		a.to = m.link
	} else {
		e.check.Unknown(model.VolumeZoneMismatch, instance, "instance")
		return
	}
	e.judged(instance, a.to.place)
	if a.machine = e.changedMachines[a.to]; a.machine != nil {
		a.machineType = a.machine.machineType
	} else if found := lookUp(e, instance, a.to.path(), onInstances); found.Data != nil {
		a.machineType = found.Data.MachineType
	} else if e.check.Readable(found, model.AttachmentLimit, "instances in "+a.to.place.path(), "compute.instances.get", instance) {
		e.missing(instance, "an instance", "There is no "+a.to.path()+".", e.unseenMakers(instanceTypes)...)
		return
	}
	e.attachments = append(e.attachments, a)
	e.attach(a, []string{a.to.location})
}

// attach finds an attachment's disk, and keeps it if the machine can use it.
func (e *estate) attach(a *attachment, zones []string) {
	near := a.to.place
	if len(zones) == 1 {
		near.location = zones[0]
	}
	var l link
	switch {
	case !a.source.Known():
		planned := e.diskOf[e.check.Follow(a.writer, a.source, diskTypes...)]
		if planned == nil {
			e.check.Unknown(model.MultiAttachConflict, a.Instance, "the disk")
			return
		}
		l = planned.link
	case !near.zonal() && !strings.Contains(a.source.Text(), "/"):
		e.check.Unchecked(model.MultiAttachConflict, a.Address.Resource().String()+" spreads over zones that each need a disk of one name",
			"use a regional disk, or a group for each zone", a.Instance)
		return
	default:
		l = parseLink(a.source.Text(), "disks", near)
	}
	if a.Is(attachType) && l.zonal() && l.place != near {
		if l = e.namesake(a, l); l.name == "" {
			return
		}
	}
	d, told := e.diskAt(a.Instance, l)
	switch {
	case !told:
	case d == nil:
		e.missingDisk(a, l)
	case e.reachable(a, d, zones) && e.madeInTime(a, d) && e.ready(a, d):
		a.disk = d
	}
}
