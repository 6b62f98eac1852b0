package gce

import (
	"slices"
	"strconv"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// checkState compares an unrefreshed state with the cloud. What is destroyed
// matters only if the plan takes something, for which it would make room.
func (e *estate) checkState(taking bool) {
	for _, instance := range e.instances {
		switch {
		case !instance.TakenOnTrust() && (!taking || !instance.Plan.Unrefreshed || !destroys(instance)):
		case instance.Is(groupTypes...):
			e.check.TrustGroup(instance)
		case instance.Is(diskTypes...):
			e.confirmDisk(instance)
		case instance.Is(instanceTypes...):
			e.confirmMachine(instance)
		case instance.TakenOnTrust():
			e.confirmAttachment(instance)
		}
	}
}

// recorded returns where the state has an object, or reports why that cannot be told.
func (e *estate) recorded(instance *model.Instance, collection string) (link, bool) {
	l, missing := e.linkOf(instance, instance.Before, collection)
	if missing != "" {
		e.unplaced(instance, missing)
		return l, false
	}
	e.target(l.place)
	return l, true
}

func (e *estate) confirmDisk(instance *model.Instance) {
	l, placed := e.recorded(instance, "disks")
	if !placed {
		return
	}
	found := lookUp(e, instance, l.path(), onDisks)
	if size := instance.Before.Get("size").Text(); e.check.Confirm(instance, found, "the disks", found.Data != nil) &&
		size != "" && size != strconv.FormatInt(found.Data.SizeGB, 10) {
		e.check.Drifted(instance, "size")
	}
}

func (e *estate) confirmMachine(instance *model.Instance) {
	l, placed := e.recorded(instance, "instances")
	if !placed {
		return
	}
	found, before := lookUp(e, instance, l.path(), onInstances), instance.Before
	// Unless it is started, changed or destroyed, an instance may be stopped at will.
	statusMatters := instance.Action.Destroys() || takes(instance) || !before.Get("desired_status").Unset()
	switch {
	case !e.check.Confirm(instance, found, "the instances", found.Data != nil):
	case nameOf(before.Get("machine_type").Text()) != found.Data.MachineType:
		e.check.Drifted(instance, "machine_type")
	case statusMatters && stopped(before.Get("current_status").Text()) != stopped(found.Data.Status):
		e.check.Drifted(instance, "current_status")
	case instance.TakenOnTrust() && slices.ContainsFunc(before.Get("attached_disk").Items(), func(block plan.Value) bool {
		return !holds(found.Data, parseLink(block.Get("source").Text(), "disks", l.place))
	}):
		e.check.Drifted(instance, "attached_disk")
	}
}

func (e *estate) confirmAttachment(instance *model.Instance) {
	p := e.recordedPair(instance)
	if p.instance.project == "" || p.instance.location == "" {
		e.unplaced(instance, "zone")
		return
	}
	e.target(p.instance.place)
	found := lookUp(e, instance, p.instance.path(), onInstances)
	e.check.Confirm(instance, found, "the instances", found.Data != nil && holds(found.Data, p.disk))
}

// holds goes by the name, which is all that the provider keeps of a zonal disk.
func holds(instance *cloud.GCEInstance, disk link) bool {
	return slices.ContainsFunc(instance.Disks, func(d cloud.GCEAttachedDisk) bool { return nameOf(d.Source) == disk.name })
}
