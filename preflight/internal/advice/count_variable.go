package advice

import (
	"maps"
	"slices"
	"sort"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
)

// A countVariable is a number of instances that the user can lower: a root
// variable, or else a resource's own count or for_each.
type countVariable struct {
	// example is an instance that it counts and that has a problem.
	example *apply.Instance
	// name is the root variable's, and empty for a resource's own count.
	name    string
	current int
	// dropped returns the instances that go at a lower value, if the plan can tell.
	dropped func(value int) ([]plan.Address, bool)
}

// Each costs a search, so only those of the first few resources are tried.
const mostCountVariables = 6

// countVariables returns those that count an instance with a problem.
func (a *adviser) countVariables() []countVariable {
	var variables []countVariable
	type identity struct {
		plan     *plan.Plan
		name     string
		resource plan.Address
	}
	seen := map[identity]bool{}
	wanted := func(id identity) bool {
		if seen[id] || len(variables) == mostCountVariables {
			return false
		}
		seen[id] = true
		return true
	}
	for _, finding := range a.problems {
		for _, instance := range finding.About {
			for _, name := range instance.Block.CountedBy {
				if wanted(identity{plan: instance.Plan, name: name}) {
					variables = append(variables, rootVariable(instance, name, nil))
				}
			}
			countsItself := len(instance.Block.CountedBy) == 0 && instance.Block.Repeat != ""
			if countsItself && wanted(identity{plan: instance.Plan, resource: instance.Address.Resource()}) {
				variables = append(variables, a.ownCount(instance))
			}
		}
	}
	return variables
}

// rootVariable lowers one variable while others are held at lower values. It
// sees later changes to held.
func rootVariable(example *apply.Instance, name string, held map[string]int) countVariable {
	dropped := func(value int) ([]plan.Address, bool) {
		counts := map[string]int{}
		maps.Copy(counts, held)
		counts[name] = value
		return example.Plan.Dropped(counts)
	}
	return countVariable{example: example, name: name, current: example.Plan.Counts[name], dropped: dropped}
}

// ownCount lowers a resource's own count, and those of the resources that are
// paired with it one to one.
func (a *adviser) ownCount(example *apply.Instance) countVariable {
	var members []*apply.Instance
	for _, instance := range a.check.Instances {
		if instance.Plan == example.Plan && instance.Address.Resource() == example.Address.Resource() && instance.Stays() {
			members = append(members, instance)
		}
	}
	if example.Block.Repeat == "for_each" {
		// The last members go first, and a new key is less of a loss than one that exists.
		sort.SliceStable(members, func(i, j int) bool {
			return members[i].Action != plan.Create && members[j].Action == plan.Create
		})
	}
	paired := a.pairedWith(example, len(members))
	dropped := func(value int) ([]plan.Address, bool) {
		var addresses []plan.Address
		for _, member := range members[value:] {
			addresses = append(addresses, member.Address)
			addresses = append(addresses, paired[member.Address.Key]...)
		}
		return addresses, true
	}
	return countVariable{example: example, current: len(members), dropped: dropped}
}

// pairedWith returns, by key, the instances of the resources that depend on the
// example's and are repeated as often, such as its attachments.
func (a *adviser) pairedWith(example *apply.Instance, count int) map[string][]plan.Address {
	onExample := plan.Dependency{Block: example.Address.Block()}
	byBlock := map[*plan.Block][]plan.Address{}
	for _, instance := range a.check.Instances {
		if instance.Plan != example.Plan || instance.Address.Module != example.Address.Module || !instance.Stays() {
			continue
		}
		if instance.Block.Repeat == example.Block.Repeat && slices.Contains(instance.Block.DependsOn, onExample) {
			byBlock[instance.Block] = append(byBlock[instance.Block], instance.Address)
		}
	}
	byKey := map[string][]plan.Address{}
	for _, addresses := range byBlock {
		if len(addresses) != count {
			continue
		}
		for _, address := range addresses {
			byKey[address.Key] = append(byKey[address.Key], address)
		}
	}
	return byKey
}

// without returns the plans with instances taken out of one's configuration.
// Those that exist are then destroyed.
func without(plans []*plan.Plan, from *plan.Plan, addresses []plan.Address) []*plan.Plan {
	dropped := setOf(addresses)
	smaller := *from
	smaller.Changes = make([]*plan.Change, 0, len(from.Changes))
	for _, change := range from.Changes {
		switch {
		case !dropped[change.Address] || change.Action == plan.Delete:
			smaller.Changes = append(smaller.Changes, change)
		case change.Action != plan.Create && change.Action != plan.Read:
			deleted := *change
			deleted.Action = plan.Delete
			deleted.After = plan.Value{}
			smaller.Changes = append(smaller.Changes, &deleted)
		}
	}
	plans = slices.Clone(plans)
	plans[slices.Index(plans, from)] = &smaller
	return plans
}

func setOf(addresses []plan.Address) map[plan.Address]bool {
	set := make(map[plan.Address]bool, len(addresses))
	for _, address := range addresses {
		set[address] = true
	}
	return set
}
