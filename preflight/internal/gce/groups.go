package gce

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// readGroup adds the members that a group gains and loses. Those that it has
// keep their template, unless its update policy is proactive.
func (e *estate) readGroup(instance *model.Instance) {
	had, _ := instance.Before.Get("target_size").Int()
	wants, known := instance.After.Get("target_size").Int()
	if !known && !instance.Action.Creates() && instance.Stays() {
		wants = had
	}
	gains, loses := wants, had
	if !instance.Action.Creates() && !instance.Action.Destroys() {
		gains, loses = max(wants-had, 0), max(had-wants, 0)
	}
	if old, missing := e.linkOf(instance, instance.Before, "instanceGroupManagers"); instance.Action != plan.Create && missing == "" {
		e.oldGroups = append(e.oldGroups, &machine{Instance: instance, link: old, count: had - loses})
		if instance.Action != plan.Forget {
			e.addMembers(machine{Instance: instance, link: old, old: true}, instance.Before, loses)
		}
	}
	if !takes(instance) {
		return
	}
	l, found := e.locate(instance, "instanceGroupManagers")
	if !found {
		return
	}
	for _, argument := range []string{"target_size", "version"} {
		if instance.After.Get(argument).Pending() {
			e.check.Unknown(model.QuotaExceeded, instance, argument)
		}
	}
	if instance.Action == plan.Update && had > 0 && listChanged(instance, "version", "instance_template") &&
		instance.After.Get("update_policy").First().Get("type").Text() == "PROACTIVE" {
		e.check.Unchecked(model.NotModelled, instance.Address.Resource().String()+" rolls its members over to a new template, at a pace of its own",
			byHand, instance)
	}
	e.addMembers(machine{Instance: instance, link: l}, instance.After, gains)
}

// addMembers shares a number of members out among a group's versions.
func (e *estate) addMembers(group machine, object plan.Value, members int64) {
	if members <= 0 {
		return
	}
	if !group.link.zonal() {
		for _, zone := range texts(object.Get("distribution_policy_zones")) {
			group.zones = append(group.zones, nameOf(zone))
		}
		if region := lookUp(e, group.Instance, group.link.place.path(), onScopes); len(group.zones) == 0 && region.Data != nil {
			group.zones = region.Data.Zones
		}
	}
	versions := object.Get("version").Items()
	// The version without a size takes the rest, so it comes last.
	slices.SortStableFunc(versions, func(a, b plan.Value) int {
		return len(b.Get("target_size").Items()) - len(a.Get("target_size").Items())
	})
	rest := members
	for i, version := range versions {
		m := group
		if m.count = rest; i < len(versions)-1 {
			fixed, _ := version.Get("target_size").First().Get("fixed").Int()
			percent, _ := version.Get("target_size").First().Get("percent").Int()
			// A fixed number of canaries is there already when a group is resized.
			if group.Action == plan.Update {
				fixed = 0
			}
			m.count = min(rest, cmp.Or(fixed, int64(math.Round(float64(members*percent)/100))))
		}
		if rest -= m.count; m.count <= 0 {
			continue
		}
		var told bool
		if m.spec, told = e.template(&m, version.Get("instance_template"), "version.instance_template"); told || m.old {
			e.add(&m)
		}
	}
}

// template returns the spec of the template that a machine names. Unless the
// machine is an old one, it reports why it cannot.
func (e *estate) template(m *machine, value plan.Value, argument string) (spec, bool) {
	if !value.Known() {
		if maker := e.check.Follow(m.Instance, value, templateTypes...); maker != nil {
			return templateSpec(maker, maker.After), true
		}
		e.check.Unknown(model.QuotaExceeded, m.Instance, argument)
		return spec{}, false
	}
	l := parseLink(value.Text(), "instanceTemplates", m.link.global())
	for _, other := range e.templates {
		if m.old || other.After.Get("name").Text() != l.name {
			continue
		}
		if at, _ := e.placeOf(other, other.After, ""); at.project == l.project {
			return templateSpec(other, other.After), true
		}
	}
	found := lookUp(e, m.Instance, l.path(), onTemplates)
	if found.Data == nil {
		if !m.old && e.check.Readable(found, model.QuotaExceeded, l.String(), "compute.instanceTemplates.get", m.Instance) {
			e.missing(m.Instance, "a template", "There is no "+l.path()+".")
		}
		return spec{}, false
	}
	s := spec{
		machineType: found.Data.MachineType, preemptible: found.Data.Preemptible,
		addresses: found.Data.ExternalAddresses, accelerators: found.Data.Accelerators,
	}
	for _, d := range found.Data.Disks {
		s.slots = append(s.slots, slot{
			source: plan.ValueOf(d.Source), mode: cmp.Or(d.Mode, readWrite), device: d.DeviceName, boot: d.Boot,
			autoDelete: d.AutoDelete, scratch: d.Scratch, name: d.Name, kind: d.Type, image: d.Image, size: d.SizeGB,
		})
	}
	return s, true
}

func templateSpec(template *model.Instance, object plan.Value) spec {
	s := commonSpec(object, "disk")
	for i, block := range object.Get("disk").Items() {
		d := readSlot(template, block)
		d.describe(block, "disk_type", "disk_size_gb", "source_image", "source_snapshot")
		d.boot, d.autoDelete = i == 0 || block.Get("boot").True(), textOr(block.Get("auto_delete"), "true") == "true"
		d.name, d.scratch = block.Get("disk_name").Text(), block.Get("type").Text() == "SCRATCH" || d.kind == "local-ssd"
		s.slots = append(s.slots, d)
	}
	return s
}

// groupOf returns the group of this configuration that an instance seems to be a
// member of. Its count is the members that it keeps.
func (e *estate) groupOf(member link) *machine {
	for _, group := range e.oldGroups {
		if (group.link.place == member.place || group.link.place == member.region()) &&
			strings.HasPrefix(member.name, group.Before.Get("base_instance_name").Text()+"-") {
			return group
		}
	}
	return nil
}
