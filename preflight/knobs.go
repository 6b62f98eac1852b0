package preflight

import (
	"maps"
	"slices"
	"sort"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
)

// A knob is a number that can be lowered: a variable, or else a resource's own
// count or for_each.
type knob struct {
	example  *apply.Instance
	variable string
	now      int
	// dropped returns the instances that go at a lower value.
	dropped func(value int) ([]plan.Address, bool)
}

// Each knob costs a search, so only those of the first few resources are tried.
const mostKnobs = 6

// variableKnob turns one variable while others are held at lower values.
func variableKnob(example *apply.Instance, name string, held map[string]int) knob {
	return knob{example, name, example.Plan.Counts[name], func(value int) ([]plan.Address, bool) {
		counts := map[string]int{}
		maps.Copy(counts, held)
		counts[name] = value
		return example.Plan.Dropped(counts)
	}}
}

func (a *adviser) knobs() (knobs []knob) {
	type identity struct {
		plan     *plan.Plan
		variable string
		resource plan.Address
	}
	seen := map[identity]bool{}
	add := func(id identity, make func() knob) {
		if !seen[id] && len(knobs) < mostKnobs {
			seen[id], knobs = true, append(knobs, make())
		}
	}
	for _, finding := range a.problems {
		for _, instance := range finding.About {
			p := instance.Plan
			for _, name := range instance.Block.CountedBy {
				add(identity{plan: p, variable: name}, func() knob {
					return variableKnob(instance, name, nil)
				})
			}
			if len(instance.Block.CountedBy) == 0 && instance.Block.Repeat != "" {
				add(identity{plan: p, resource: instance.Address.Resource()}, func() knob { return a.ownKnob(instance) })
			}
		}
	}
	return knobs
}

// ownKnob lowers a resource's own count, and those of the resources that are
// paired with it one to one. Of for_each keys, new ones go before those that exist.
func (a *adviser) ownKnob(example *apply.Instance) knob {
	var members []*apply.Instance
	for _, instance := range a.check.Instances {
		if instance.Plan == example.Plan && instance.Address.Resource() == example.Address.Resource() && instance.Stays() {
			members = append(members, instance)
		}
	}
	if example.Block.Repeat == "for_each" {
		sort.SliceStable(members, func(i, j int) bool { return members[i].Action != plan.Create && members[j].Action == plan.Create })
	}
	followers := a.followers(example, len(members))
	return knob{example: example, now: len(members), dropped: func(value int) (dropped []plan.Address, ok bool) {
		for _, member := range members[value:] {
			dropped = append(append(dropped, member.Address), followers[member.Address.Key]...)
		}
		return dropped, true
	}}
}

// followers returns, by key, the instances of equally repeated resources that
// depend on the example's, such as its attachments.
func (a *adviser) followers(example *apply.Instance, size int) map[string][]plan.Address {
	byBlock := map[*plan.Block][]plan.Address{}
	block := example.Address.Block()
	for _, instance := range a.check.Instances {
		if instance.Plan == example.Plan && instance.Address.Module == example.Address.Module && instance.Stays() &&
			instance.Block.Repeat == example.Block.Repeat && slices.Contains(instance.Block.DependsOn, plan.Dependency{Block: block}) {
			byBlock[instance.Block] = append(byBlock[instance.Block], instance.Address)
		}
	}
	followers := map[string][]plan.Address{}
	for _, addresses := range byBlock {
		for _, address := range addresses {
			if len(addresses) == size {
				followers[address.Key] = append(followers[address.Key], address)
			}
		}
	}
	return followers
}

// without returns the plans with instances taken out of one's configuration.
func without(plans []*plan.Plan, from *plan.Plan, dropped []plan.Address) []*plan.Plan {
	gone := make(map[plan.Address]bool, len(dropped))
	for _, address := range dropped {
		gone[address] = true
	}
	smaller := *from
	smaller.Changes = make([]*plan.Change, 0, len(from.Changes))
	for _, change := range from.Changes {
		switch {
		case !gone[change.Address] || change.Action == plan.Delete:
			smaller.Changes = append(smaller.Changes, change)
		case change.Action != plan.Create && change.Action != plan.Read:
			deleted := *change
			deleted.Action, deleted.After = plan.Delete, plan.Value{}
			smaller.Changes = append(smaller.Changes, &deleted)
		}
	}
	plans = slices.Clone(plans)
	plans[slices.Index(plans, from)] = &smaller
	return plans
}
