package preflight

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A knob is a number that can be lowered: a variable, or else a resource's own
// count or for_each.
type knob struct {
	example  *model.Instance
	variable string
	now      int
	// dropped returns the instances that go at a lower value.
	dropped func(value int) ([]plan.Address, bool)
}

// Each knob costs a search, so only those of the first few resources are tried.
const mostKnobs = 6

func (a *adviser) smallerCounts() []report.Suggestion {
	if slices.ContainsFunc(a.problems, func(f *model.Finding) bool { return f.Cause == model.Mistake }) {
		return nil
	}
	type option struct {
		report.Suggestion
		lost int
	}
	var options []option
	for _, k := range a.knobs() {
		if value := a.largestFitting(k); value > 0 {
			dropped, _ := k.dropped(value)
			options = append(options, option{a.suggestCount(k, value, dropped), k.now - value})
		}
	}
	slices.SortStableFunc(options, func(a, b option) int { return a.lost - b.lost })
	var suggestions []report.Suggestion
	for _, option := range options {
		suggestions = append(suggestions, option.Suggestion)
	}
	return suggestions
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
					return knob{instance, name, p.Counts[name], func(value int) ([]plan.Address, bool) { return p.Dropped(map[string]int{name: value}) }}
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
func (a *adviser) ownKnob(example *model.Instance) knob {
	var members []*model.Instance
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
func (a *adviser) followers(example *model.Instance, size int) map[string][]plan.Address {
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

// largestFitting returns 0 if no count above that fits. Replayed verdicts are
// not quite monotone, but the value returned is always one that was checked.
func (a *adviser) largestFitting(k knob) int {
	fits := func(value int) bool {
		dropped, known := k.dropped(value)
		return known && a.fits(without(a.check.Plans, k.example.Plan, dropped), a.check.Snapshot)
	}
	// Mostly the answer is the count less the failures, so that is tried first.
	guess := k.now
	for _, finding := range a.problems {
		guess = min(guess, k.now-finding.Failing)
	}
	low, high := 0, k.now
	for step := 1; high-low > 1; step *= 2 {
		value := guess
		if value <= low || value >= high {
			value = (low + high) / 2
		}
		if fits(value) {
			low, guess = value, value+step
		} else {
			high, guess = value, value-step
		}
		if low == 0 && step == 2 && high > 1 {
			// Spare a long search for a knob that has nothing to do with it.
			if !fits(1) {
				return 0
			}
			low = 1
		}
	}
	return low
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

func (a *adviser) suggestCount(k knob, value int, dropped []plan.Address) report.Suggestion {
	p, resource := k.example.Plan, k.example.Address.Resource()
	suggestion := report.Suggestion{Kind: "reduce-count", Resource: resource.String(), Destroys: []string{}, Source: sourceOf(k.example)}
	gone := map[plan.Address]bool{}
	for _, address := range dropped {
		gone[address] = true
	}
	count := 0
	for _, change := range p.Changes {
		stays := change.Action != plan.Delete && change.Action != plan.Forget
		if stays && !gone[change.Address] && change.Address.Resource() == resource {
			count++
		}
		// A tainted object goes either way, and is of no use as it is.
		if stays && gone[change.Address] && change.Action != plan.Create && !change.Address.Data && !change.Tainted {
			suggestion.Destroys = append(suggestion.Destroys, change.Address.String())
		}
	}
	suggestion.Count = &count
	switch {
	case k.variable != "":
		suggestion.Vars = map[string]int{k.variable: value}
		suggestion.Summary = fmt.Sprintf("Lower %s from %d to %d", k.variable, k.now, value)
		suggestion.Detail = []string{fmt.Sprintf("Unless you change it where it is set, the next plain apply returns to %d.", k.now)}
		if len(suggestion.Destroys) == 0 && !k.example.StateInDoubt() {
			suggestion.Command = a.command(p, "-var", fmt.Sprintf("%s=%d", k.variable, value))
		}
	case k.example.Block.Repeat == "for_each":
		suggestion.Kind = "remove-keys"
		suggestion.Summary = fmt.Sprintf("Remove %s of the %d from the for_each of %s", model.Count(k.now-value, "key"), k.now, resource)
	default:
		suggestion.Kind = "edit-count"
		suggestion.Summary = fmt.Sprintf("Lower the count of %s from %d to %d", resource, k.now, value)
	}
	if k.example.StateInDoubt() {
		suggestion.Detail = append(suggestion.Detail, "The state was not read, so this may destroy what exists: read the plan before you apply.")
	}
	return suggestion
}
