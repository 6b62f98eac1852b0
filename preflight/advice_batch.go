package preflight

import (
	"fmt"
	"slices"
	"sort"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// A strategy is a way to split the apply. Its stages are targeted in turn, and
// then the whole plan is applied.
type strategy struct {
	summary string
	stages  [][]*apply.Instance
}

// batch returns the fewest steps that cure the problems, or else says why none do.
func (a *adviser) batch() (suggestion *report.Suggestion, whyNot string) {
	switch {
	case len(a.problems) == 0 || a.caused(rule.Mistake):
		return nil, ""
	case a.caused(rule.Shortage):
		return nil, "there is too little at the end of the apply, in whatever order it runs"
	}
	p := a.problems[0].About[0].Plan
	for _, finding := range a.problems {
		if slices.ContainsFunc(finding.About, func(i *apply.Instance) bool { return i.Plan != p }) {
			return nil, ""
		}
	}
	t := newTargeting(a.check.Apply, p)
	for _, s := range a.strategies(p) {
		if suggestion := a.tryStrategy(t, s); suggestion != nil {
			return suggestion, ""
		}
	}
	if suggestion := a.waves(t); suggestion != nil {
		return suggestion, ""
	}
	return nil, "no split with -target that was tried fits, given what each resource depends on"
}

// More sizes than this are not worth a step each.
const mostTiers = 3

// strategies lists them by their number of steps.
func (a *adviser) strategies(p *plan.Plan) (strategies []strategy) {
	if a.caused(rule.Race) {
		strategies = append(strategies, strategy{summary: "Create one resource at a time"})
	}
	judged := func(wanted func(*apply.Instance) bool) (instances []*apply.Instance) {
		for _, instance := range a.check.Instances {
			if instance.Plan == p && a.check.Judged(instance) && wanted(instance) {
				instances = append(instances, instance)
			}
		}
		return instances
	}
	deletes := judged(func(i *apply.Instance) bool { return i.Action == plan.Delete })
	freeing := judged(func(i *apply.Instance) bool { return i.Action != plan.Create })
	if len(deletes) > 0 {
		strategies = append(strategies, strategy{"Let the plan's own destroys finish first", [][]*apply.Instance{deletes}})
	}
	if len(freeing) > len(deletes) {
		strategies = append(strategies, strategy{"Change what exists first, then create the rest", [][]*apply.Instance{freeing}})
	}
	var tiers [][]*apply.Instance
	if at := slices.IndexFunc(a.problems, func(f *rule.Finding) bool { return len(f.Tiers) > 1 }); at >= 0 {
		tiers = a.problems[at].Tiers
	}
	for n := 1; n < len(tiers) && n <= mostTiers; n++ {
		strategies = append(strategies, strategy{"Create the large ones first", [][]*apply.Instance{slices.Concat(tiers[:n]...)}})
		if n > 1 {
			strategies = append(strategies, strategy{"Create the large ones first", tiers[:n]})
		}
		if len(deletes) > 0 {
			strategies = append(strategies, strategy{
				"Let the plan's own destroys finish, then create the large ones first", append([][]*apply.Instance{deletes}, tiers[:n]...),
			})
		}
	}
	slices.SortStableFunc(strategies, func(a, b strategy) int { return len(a.stages) - len(b.stages) })
	return strategies
}

// tryStrategy slows down only the steps that hold instances which would race.
func (a *adviser) tryStrategy(t *targeting, s strategy) *report.Suggestion {
	phases, targets := t.phases(s.stages, a.options.Parallelism)
	problems, fits := a.recheck(a.check.Plans, a.check.Snapshot, phases...)
	if !fits {
		slowed := false
		for _, finding := range problems {
			for _, instance := range finding.About {
				at := slices.IndexFunc(phases, func(phase apply.Phase) bool { return phase.Has == nil || phase.Has[instance.Change] })
				// A stale ranking can also pile up what one at a time would spread.
				if finding.Cause == rule.Race || finding.Basis == report.Replayed && len(s.stages) > 0 {
					slowed, phases[at].Parallelism = slowed || phases[at].Parallelism > 1, 1
				}
			}
		}
		if !slowed || !a.fits(a.check.Plans, a.check.Snapshot, phases...) {
			return nil
		}
	}
	suggestion := &report.Suggestion{Kind: "batch", Summary: s.summary}
	for i, phase := range phases {
		suggestion.Steps = append(suggestion.Steps, a.step(t.plan, targets[i], phase.Parallelism))
	}
	return suggestion
}

func (a *adviser) step(p *plan.Plan, targets []string, parallelism int, more ...string) report.Step {
	more = slices.Concat(a.variables, more)
	for _, target := range targets {
		more = append(more, "-target="+target)
	}
	if parallelism != defaultParallelism {
		more = append(more, fmt.Sprintf("-parallelism=%d", parallelism))
	}
	return report.Step{Targets: append([]string{}, targets...), Parallelism: parallelism, Command: a.command(p, more...)}
}

// Nobody follows more steps than this by hand.
const mostWaves = 20

// waves replaces a few instances at a time where old and new exist together.
// -parallelism cannot do that: it still creates all before it destroys any.
func (a *adviser) waves(t *targeting) *report.Suggestion {
	var doubled []*apply.Instance
	seen := map[*apply.Instance]bool{}
	for _, finding := range a.problems {
		for _, instance := range finding.About {
			if !seen[instance] && (instance.Action == plan.Update || instance.Action == plan.Replace) {
				seen[instance], doubled = true, append(doubled, instance)
			}
		}
	}
	tried := map[int]*report.Suggestion{}
	most := min(len(doubled), mostWaves)
	// The search runs over the number of waves, from two up.
	fewest := 2 + sort.Search(max(most-1, 0), func(i int) bool {
		size := (len(doubled) + i + 1) / (i + 2)
		stages := slices.Collect(slices.Chunk(doubled, size))
		s := strategy{fmt.Sprintf("Apply in waves of %d", size), stages[:len(stages)-1]}
		if tried[i+2] = a.tryStrategy(t, s); tried[i+2] == nil {
			// What else the plan creates may have to wait for the last wave.
			s.stages = stages
			tried[i+2] = a.tryStrategy(t, s)
		}
		return tried[i+2] != nil
	})
	return tried[fewest]
}
