package gce

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A pair is a disk on an instance.
type pair struct{ disk, instance link }

// A hold is what this configuration knows of a present attachment.
type hold struct {
	managed bool
	// leaves, if not nil, ends it.
	leaves *model.Instance
}

func (e *estate) readHolds() {
	for _, instance := range e.instances {
		before := instance.Before
		switch {
		case instance.Action == plan.Create:
		case instance.Is(attachType):
			e.noteHold(e.recordedPair(instance), instance, destroys(instance))
		case instance.Is(instanceTypes...):
			on, _ := e.linkOf(instance, before, "instances")
			m := e.machineOf[instance]
			// An instance that lists no disks keeps those of its template.
			relists := instance.Action == plan.Update && m != nil && (instance.Is(instanceType) || len(instance.After.Get("attached_disk").Items()) > 0)
			for _, was := range instanceSpec(instance, before).slots {
				dropped := relists && !was.boot &&
					!slices.ContainsFunc(m.slots, func(is slot) bool { return sameAttachment(was, is, on.place) })
				e.noteHold(pair{parseLink(was.source.Text(), "disks", on.place), on}, instance, dropped)
			}
		}
	}
}

// recordedPair returns what an attach resource joins in the state.
func (e *estate) recordedPair(instance *model.Instance) pair {
	near, _ := e.placeOf(instance, instance.Before, "zone")
	on := parseLink(instance.Before.Get("instance").Text(), "instances", near)
	return pair{parseLink(instance.Before.Get("disk").Text(), "disks", on.place), on}
}

func (e *estate) noteHold(p pair, by *model.Instance, ends bool) {
	h := e.holds[p]
	if h.managed = true; ends && (h.leaves == nil || by.Is(attachType)) {
		h.leaves = by
	}
	e.holds[p] = h
}

func sameAttachment(was, is slot, near place) bool {
	return is.source.Known() && was.mode == is.mode && (is.device == "" || is.device == was.device) &&
		parseLink(was.source.Text(), "disks", near) == parseLink(is.source.Text(), "disks", near)
}

// holdOf also knows that an attachment ends with its instance.
func (e *estate) holdOf(p pair) hold {
	h := e.holds[p]
	if owner := e.oldMachines[p.instance]; owner != nil {
		if h.leaves == nil && destroys(owner) {
			h.leaves = owner
		}
	} else if group := e.groupOf(p.instance); group != nil {
		if h.managed = true; group.count == 0 && group.Action != plan.NoOp && group.Action != plan.Forget {
			h.leaves = group.Instance
		}
	}
	return h
}
