package gce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// An attachment is a disk that the plan gives to an instance, or to each new member of
// a group.
type attachment struct {
	// Instance is the resource whose create or update attaches it.
	*apply.Instance
	slot
	to *machine
	// at is where the disk is. Both are zero if the slot makes its own.
	at   rule.Fact[link]
	disk rule.Fact[*disk]
	// meant, if not zero, is the disk that is named, where the provider takes another.
	meant link
}

// A bay is a machine with the disks that it has and that it gets.
type bay struct {
	*machine
	present rule.Fact[[]cloud.GCEAttachedDisk]
	wanted  []*attachment
}

func (d *demand) addAttachments() {
	for _, m := range d.machines.Get(&d.attachments) {
		var had []slot
		if m.exists {
			had = recordedSlots(m.Instance)
		}
		for _, s := range m.slots.Get(rule.About(&d.attachments, m.Instance)) {
			stays := slices.ContainsFunc(had, func(was slot) bool { return sameAttachment(was, s, m.link.place) })
			if !s.scratch && !stays && (!s.boot || !m.exists) {
				d.addAttachment(m.Instance, s, m)
			}
		}
	}
	d.each([]string{attachType}, d.addAttachResource)
}

func (d *demand) addAttachResource(instance *apply.Instance) {
	if !instance.Action.Creates() {
		return
	}
	named := d.instanceNamedBy(rule.After(instance))
	resource := rule.Arg(instance, "instance").Source(instanceTypes...)
	if resource != nil {
		named = d.linkOfResource[resource]
	}
	on, known := named.Get(&d.attachments, instance)
	if !known {
		return
	}
	d.judge(instance, on.place)
	if d.machineAt[on] == nil {
		untouched := newMachine(instance, on, savedSpec(require(d, instance, on, d.instance(instance, on))))
		untouched.exists = true
		untouched.size = d.describeType(untouched)
		d.machineAt[on] = untouched
	}
	s := readAttachedSlot(rule.After(instance))
	s.source = sourceIn(rule.Arg(instance, "disk"))
	a := d.addAttachment(instance, s, d.machineAt[on])
	found, _ := a.disk.Get(rule.Aside)
	_, missing := a.disk.Doubt().(rule.Missing)
	if missing || found != nil && !found.usedBy(on) {
		d.check.ConfirmNew(instance)
	}
}

func (d *demand) addAttachment(instance *apply.Instance, s slot, to *machine) *attachment {
	a := &attachment{Instance: instance, slot: s, to: to, at: rule.Known(link{}), disk: rule.Known[*disk](nil)}
	if !s.makes() {
		named := rule.Then(s.source, func(source diskSource) rule.Fact[link] { return d.linkOfSource(a, source) })
		a.at = rule.Then(named, func(l link) rule.Fact[link] { return d.asProviderFinds(a, l) })
		a.disk = rule.Then(a.at, func(l link) rule.Fact[*disk] { return d.diskFor(a, l) })
		rule.Require(&d.references, instance, a.disk)
	}
	d.attachments.Add(a)
	return a
}

// linkOfSource looks for a bare name beside the machine.
func (d *demand) linkOfSource(a *attachment, source diskSource) rule.Fact[link] {
	if source.resource != nil {
		return d.linkOfResource[source.resource]
	}
	near := a.to.link.place
	zones, _ := a.to.zones.Get(rule.Aside)
	if len(zones) == 1 {
		near.location = zones[0]
	}
	if !near.zonal() && !strings.Contains(source.text, "/") {
		return rule.Unknown[link](diskInEachZone(a.Instance))
	}
	return rule.Known(d.orNewNamesake(a.Instance, parseLink(source.text, disks, near)))
}

// orNewNamesake takes a name that finds nothing to mean the plan's disk of that name in
// another zone, which is the likelier mistake.
func (d *demand) orNewNamesake(user *apply.Instance, l link) link {
	if !rule.Is(d.diskAt(user, l), nil) {
		return l
	}
	for _, made := range d.newDisks.Get(rule.Aside) {
		if made.name == l.name && made.project == l.project && made.zonal() {
			return made.link
		}
	}
	return l
}

// asProviderFinds allows for the attach resource, which keeps only the name of a zonal
// disk, and looks for that beside the instance.
func (d *demand) asProviderFinds(a *attachment, named link) rule.Fact[link] {
	local := link{a.to.link.place, disks, named.name}
	if !a.Is(attachType) || !named.zonal() || named == local {
		return rule.Known(named)
	}
	return rule.Map(d.diskAt(a.Instance, local), func(namesake *disk) link {
		if namesake == nil && named.location != local.location {
			return named
		}
		a.meant = named
		return local
	})
}

func (d *demand) diskFor(a *attachment, l link) rule.Fact[*disk] {
	found := d.diskAt(a.Instance, l)
	if !rule.Is(found, nil) {
		return found
	}
	reason := d.absence(a.Instance, l)
	missing, is := reason.(rule.Missing)
	if is && a.meant != (link{}) {
		missing.Evidence = fmt.Sprintf("The provider looks for %s in the instance's project, %s.", l, l.project)
		reason = missing
	}
	return rule.Unknown[*disk](reason)
}

// isThereAlready reports whether the disk is on this very instance, and stays there.
func (d *demand) isThereAlready(a *attachment, attached *disk) bool {
	return attached.usedBy(a.to.link) && d.holdOf(pair{attached.link, a.to.link}).leaves == nil
}

func (d *demand) addBays() {
	bayOf := map[*machine]*bay{}
	open := func(m *machine) *bay {
		if bayOf[m] == nil {
			bayOf[m] = &bay{machine: m, present: d.presentDisks(m)}
			d.bays.Add(bayOf[m])
		}
		return bayOf[m]
	}
	for _, a := range d.attachments.Get(&d.bays) {
		attached, _ := a.disk.Get(rule.Aside)
		// What is refused for being there takes no further slot.
		if attached == nil || !d.isThereAlready(a, attached) {
			b := open(a.to)
			b.wanted = append(b.wanted, a)
		}
	}
	for _, m := range d.machines.Get(rule.Aside) {
		if m.resized {
			open(m)
		}
	}
}

func (d *demand) presentDisks(m *machine) rule.Fact[[]cloud.GCEAttachedDisk] {
	if !m.exists {
		return rule.Known[[]cloud.GCEAttachedDisk](nil)
	}
	found := d.instance(m.Instance, m.link)
	if m.TakenOnTrust() && rule.Is(found, nil) {
		return rule.Unknown[[]cloud.GCEAttachedDisk](rule.Gone{Instance: m.Instance})
	}
	return rule.Map(require(d, m.Instance, m.link, found), func(i *cloud.GCEInstance) []cloud.GCEAttachedDisk { return i.Disks })
}

// leaverOf returns the resource that takes a present disk off the machine, or nil.
func (d *demand) leaverOf(b *bay, present cloud.GCEAttachedDisk) *apply.Instance {
	return d.holdOf(pair{parseLink(present.Source, disks, b.link.place), b.link}).leaves
}

// eachNamedDisk visits the attachments of disks that no slot makes for itself.
func (d *demand) eachNamedDisk(r rule.Reader, visit func(*attachment, *disk)) {
	for _, a := range d.attachments.Get(r) {
		attached, _ := a.disk.Get(r, a.Instance)
		if attached != nil {
			visit(a, attached)
		}
	}
}
