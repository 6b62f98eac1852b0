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
	switch {
	case !instance.Action.Creates() && !instance.Action.Destroys():
		gains, loses = max(wants-had, 0), max(had-wants, 0)
	case !destroys(instance):
		loses = 0
	}
	if instance.Action == plan.Update && instance.After.Get("target_size").Pending() {
		e.untold = append(e.untold, instance)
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
	if standbyGrows(instance) {
		e.check.Skip(instance, "a pool of stopped or suspended members")
	}
	if argument := unknownOfGroup(instance); argument != "" {
		e.check.Unknown(model.QuotaExceeded, instance, argument)
		return
	}
	if policy := instance.After.Get("update_policy").First().Get("type"); instance.Action == plan.Update && had > 0 &&
		listChanged(instance, "version", "instance_template") && (policy.Text() == "PROACTIVE" || policy.Pending()) {
		e.check.Unchecked(model.NotModelled, instance.Address.Resource().String()+" rolls its members over to a new template, at a pace of its own",
			model.ByHand, instance)
	}
	e.addMembers(machine{Instance: instance, link: l}, instance.After, gains)
}

// unknownOfGroup names an argument without which a group's members cannot be told, or is "".
func unknownOfGroup(group *model.Instance) string {
	versions := group.After.Get("version")
	switch {
	case group.After.Get("target_size").Pending():
		return "target_size"
	case blocksUnknown(group, versions), slices.ContainsFunc(versions.Items(), func(version plan.Value) bool {
		share := version.Get("target_size").First()
		return !share.Get("fixed").Known() || !share.Get("percent").Known()
	}):
		return "version"
	}
	return ""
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
