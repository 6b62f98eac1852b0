package aws

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// groupSize returns the number of instances that a group has after the apply.
func groupSize(group *model.Instance) (size int64, known bool) {
	wanted, least := group.After.Get("desired_capacity"), group.After.Get("min_size")
	if group.Action == plan.Update {
		wanted = either(wanted, group.Before.Get("desired_capacity"))
	}
	size, _ = wanted.Int()
	floor, _ := least.Int()
	if ceiling, capped := group.After.Get("max_size").Int(); capped {
		size = min(size, ceiling)
	}
	return max(size, floor), !wanted.Pending() && !least.Pending() && !group.After.Get("max_size").Pending()
}

// growth returns the instances that the apply adds to a group, or takes away.
func growth(group *model.Instance) (count int64, known bool) {
	count, known = groupSize(group)
	if before, _ := group.Before.Get("desired_capacity").Int(); group.Action == plan.Update {
		count -= before
	}
	return count, known
}

// refreshes reports whether an update starts to replace the group's instances.
func refreshes(group *model.Instance) bool {
	changed := func(name string) bool { return model.Differs(group.Before.Get(name), group.After.Get(name)) }
	return group.Action == plan.Update && !group.After.Get("instance_refresh").First().Unset() &&
		(changed("launch_template") || changed("mixed_instances_policy") || changed("launch_configuration") ||
			slices.ContainsFunc(texts(group.After.Get("instance_refresh").First().Get("triggers").Items()), changed))
}

// opaqueFeature names what keeps a group's demand from being worked out, or is "".
func opaqueFeature(group *model.Instance) string {
	switch after := group.After; {
	case !after.Get("mixed_instances_policy").First().Unset():
		return "a mixed instances policy"
	case !after.Get("launch_configuration").Unset():
		return "a launch configuration"
	case !after.Get("warm_pool").First().Unset():
		return "a warm pool"
	case refreshes(group):
		return "an instance refresh"
	}
	return ""
}

func (t *target) groupLaunch(group *model.Instance) *launch {
	count, known := growth(group)
	if feature := opaqueFeature(group); feature != "" {
		t.check.Skip(group, feature)
		return nil
	}
	if !known {
		t.check.Unknown(model.QuotaExceeded, group, "desired_capacity")
		return nil
	}
	if count <= 0 {
		return nil
	}
	base, found := t.template(group, group.After.Get("launch_template").First())
	if !found {
		return nil
	}
	l := &launch{Instance: group, spec: base, count: count}
	l.interfaces, l.zone = max(l.interfaces, 1), t.groupZone(group, base.zone)
	t.resolve(l, plan.Value{})
	return l
}

// groupZone lists the zones in which a group may launch.
func (t *target) groupZone(group *model.Instance, otherwise zone) zone {
	list, find := group.After.Get("vpc_zone_identifier"), t.subnetZone
	if !list.Pending() && len(list.Items()) == 0 {
		list, find = group.After.Get("availability_zones"), t.namedZone
	}
	items := list.Items()
	if list.Pending() {
		items = []plan.Value{list}
	}
	if len(items) == 0 {
		return otherwise
	}
	var zones []zone
	for _, item := range items {
		zones = append(zones, find(group, item, 0))
	}
	return anyOf(zones)
}

// leavingGroups returns what the groups that shrink or go may free. It is never
// certain: their instances may be older than their template, and go in their own
// time. holds bounds it, given the template if that is known.
func (t *target) leavingGroups(holds func(former *cloud.AWSTemplate, count int64) int64) (claims model.Claims) {
	for _, group := range t.instances {
		if !group.Is(groupType) {
			continue
		}
		count, _ := group.Before.Get("desired_capacity").Int()
		if added, known := growth(group); group.Action == plan.Update && known {
			count = -added
		} else if group.Action != plan.Update && !group.Action.Destroys() {
			continue
		}
		if count > 0 {
			claims.Add(group, group.Freeing(), -holds(t.formerTemplate(group), count), true)
		}
	}
	return claims
}
