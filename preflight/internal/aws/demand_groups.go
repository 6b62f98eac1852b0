package aws

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// growth returns the instances that the apply adds to an Auto Scaling group. It is
// negative if an update takes some away.
func growth(group *apply.Instance) rule.Fact[int64] {
	return rule.Derive(func(r rule.Reader) int64 {
		var before int64
		if group.Action == plan.Update {
			before = group.Prior("desired_capacity").Int()
		}
		desired := rule.Arg(group, "desired_capacity")
		size, _ := desired.Int().Get(r)
		if desired.Unset() {
			size = before
		}
		most := rule.Arg(group, "max_size")
		ceiling, _ := most.Int().Get(r)
		if !most.Unset() {
			size = min(size, ceiling)
		}
		floor, _ := rule.Arg(group, "min_size").Int().Get(r)
		return max(size, floor) - before
	})
}

func mayGrow(group *apply.Instance) bool {
	added, known := growth(group).Get(rule.Aside)
	return !known || added > 0 || refreshes(group)
}

// refreshes reports whether an update may start to replace the group's instances.
func refreshes(group *apply.Instance) bool {
	refresh := rule.Arg(group, "instance_refresh").First()
	if group.Action != plan.Update || refresh.Unset() {
		return false
	}
	triggers, known := refresh.Get("triggers").Texts().Get(rule.Aside)
	triggers = append(triggers, "launch_template", "mixed_instances_policy", "launch_configuration")
	return !known || slices.ContainsFunc(triggers, group.Changed)
}

// opaqueFeature names what keeps a group's demand from being worked out, or is "".
func opaqueFeature(group *apply.Instance) string {
	switch {
	case !rule.Arg(group, "mixed_instances_policy").First().Unset():
		return "a mixed instances policy"
	case !rule.Arg(group, "launch_configuration").Unset():
		return "a launch configuration"
	case !rule.Arg(group, "warm_pool").First().Unset():
		return "a warm pool"
	case refreshes(group):
		return "an instance refresh"
	}
	return ""
}

func (t *target) addGroup(group *apply.Instance) {
	if !group.Action.Creates() && (group.Action != plan.Update || !mayGrow(group)) {
		return
	}
	feature := opaqueFeature(group)
	if feature != "" {
		t.indirect = append(t.indirect, rule.Indirect{Instance: group, Through: feature})
		return
	}
	count, known := growth(group).Get(&t.starts, group)
	if known && count <= 0 {
		return
	}
	// With a count that is not known, what it launches can still be found wrong.
	l := &launch{Instance: group, spec: t.templateSpec(rule.Arg(group, "launch_template").First()), count: count}
	l.interfaces = rule.Map(l.interfaces, func(n int64) int64 { return max(n, 1) })
	l.zone = t.groupZone(group, l.zone)
	t.addLaunch(l, blankDisk)
}

// groupZone lists the zones in which a group may launch.
func (t *target) groupZone(group *apply.Instance, ofTemplate zone) zone {
	list := rule.Arg(group, "vpc_zone_identifier")
	zoneOf := t.subnetZone
	items, known := list.Items().Get(rule.Aside)
	if known && len(items) == 0 {
		list = rule.Arg(group, "availability_zones")
		zoneOf = t.namedZone
		items, known = list.Items().Get(rule.Aside)
	}
	if !known {
		// The list as a whole may still come from subnets of the plan.
		return zoneOf(list)
	}
	if len(items) == 0 {
		return ofTemplate
	}
	var zones []zone
	for _, item := range items {
		zones = append(zones, zoneOf(item))
	}
	return anyOf(zones, list.Reason())
}

// leaving returns how many instances a group that shrinks or goes may give up.
func leaving(group *apply.Instance) int64 {
	present := group.Prior("desired_capacity").Int()
	if group.Frees() {
		return present
	}
	if group.Action != plan.Update {
		return 0
	}
	added, known := growth(group).Get(rule.Aside)
	if !known {
		return present
	}
	return max(-added, 0)
}
