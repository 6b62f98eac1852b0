package gce

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// A pair is a disk on an instance.
type pair struct{ disk, instance link }

// A hold is what this configuration knows of a present attachment.
type hold struct {
	managed bool
	// leaves, if not nil, ends it.
	leaves *apply.Instance
}

// addHolds notes the attachments that the state has. One that it misses counts as
// another's and as staying, which cannot make a plan pass.
func (d *demand) addHolds(instance *apply.Instance) {
	switch {
	case instance.Action == plan.Create:
	case instance.Is(attachType):
		joined, placed := d.recordedPair(instance).Get(rule.Aside)
		if placed {
			d.noteHold(joined, instance, destroys(instance))
		}
	case instance.Is(instanceTypes...):
		on, _ := d.linkOf(rule.Before(instance), instances).Get(rule.Aside)
		for _, was := range recordedSlots(instance) {
			d.noteHold(pair{was.recordedDisk(on.place), on}, instance, d.drops(on, was))
		}
	}
}

func recordedSlots(instance *apply.Instance) []slot {
	return instanceSpec(rule.Before(instance)).slots.Get(rule.Aside)
}

// drops reports whether an update of the instance may detach one of its disks.
func (d *demand) drops(on link, was slot) bool {
	m := d.machineAt[on]
	if m == nil || !m.exists || was.boot {
		return false
	}
	// An instance that lists no disks keeps those of its template.
	listed, _ := rule.Arg(m.Instance, "attached_disk").Items().Get(rule.Aside)
	if m.Is(fromTemplateType) && len(listed) == 0 {
		return false
	}
	return !slices.ContainsFunc(m.slots.Get(rule.Aside), func(is slot) bool { return sameAttachment(was, is, on.place) })
}

func sameAttachment(was, is slot, near place) bool {
	source, _ := is.source.Get(rule.Aside)
	mode, _ := was.mode.Get(rule.Aside)
	device, _ := was.device.Get(rule.Aside)
	sameDisk := source.text != "" && parseLink(source.text, disks, near) == was.recordedDisk(near)
	return sameDisk && rule.Is(is.mode, mode) && (rule.Is(is.device, "") || rule.Is(is.device, device))
}

// recordedPair returns what an attach resource joins in the state.
func (c *compute) recordedPair(instance *apply.Instance) rule.Fact[pair] {
	return rule.Map(c.instanceNamedBy(rule.Before(instance)), func(on link) pair {
		return pair{parseLink(instance.Prior("disk").Text(), disks, on.place), on}
	})
}

// instanceNamedBy reads the instance of an attach resource. A path has its own place.
func (c *compute) instanceNamedBy(object rule.Argument) rule.Fact[link] {
	return rule.Then(object.Get("instance").Text(), func(text string) rule.Fact[link] {
		whole := parseLink(text, instances, place{})
		if whole.project != "" && whole.location != "" {
			return rule.Known(whole)
		}
		scope := "zone"
		if whole.location != "" {
			scope = ""
		}
		return rule.Map(c.placeOf(object, scope), func(near place) link { return parseLink(text, instances, near) })
	})
}

func (d *demand) noteHold(joined pair, by *apply.Instance, ends bool) {
	h := d.holds[joined]
	h.managed = true
	if ends && (h.leaves == nil || by.Is(attachType)) {
		h.leaves = by
	}
	d.holds[joined] = h
}

// holdOf also knows that an attachment ends with its instance.
func (d *demand) holdOf(joined pair) hold {
	h := d.holds[joined]
	owner := d.owners[joined.instance]
	if owner != nil {
		if h.leaves == nil && destroys(owner) {
			h.leaves = owner
		}
		return h
	}
	group, isMember := d.groupOf(joined.instance)
	h.managed = h.managed || isMember
	if group.emptied {
		h.leaves = group.Instance
	}
	return h
}

// destroyerOf returns the resource that deletes an instance or a disk that exists, or nil.
// A disk also goes with an instance that has auto_delete for it.
func (d *demand) destroyerOf(l link, users []link) *apply.Instance {
	deletesIt := func(s slot) bool { return s.autoDelete && s.recordedDisk(l.place) == l }
	for _, user := range users {
		owner := d.owners[user]
		if destroys(owner) && slices.ContainsFunc(recordedSlots(owner), deletesIt) {
			return owner
		}
	}
	if destroys(d.owners[l]) {
		return d.owners[l]
	}
	return nil
}
