package preflight

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// A reduction is a proved way to ask for less.
type reduction struct {
	knob
	value int
	// vars has every variable that is lowered, the knob's included.
	vars    map[string]int
	dropped []plan.Address
	// batch, if not nil, is how the smaller plan must be applied.
	batch *report.Suggestion
}

// smallerCounts offers each count that cures the problems alone, least loss
// first, or else several lowered together.
func (a *adviser) smallerCounts() (suggestions []report.Suggestion) {
	// A race alone is cured by slowing down, and a mistake by no count.
	if a.caused(rule.Mistake) || !a.caused(rule.Shortage) && !a.caused(rule.Order) {
		return nil
	}
	var reductions []reduction
	knobs := a.knobs()
	for _, k := range knobs {
		if r := a.largestFitting(k, rule.Race); r.value > 0 {
			reductions = append(reductions, r)
		}
	}
	if len(reductions) == 0 {
		reductions = a.lowerTogether(knobs)
	}
	for _, k := range knobs {
		if len(reductions) > 0 {
			break
		}
		if r := a.largestFitting(k, rule.Race, rule.Order); r.value > 0 {
			reductions = append(reductions, r)
		}
	}
	slices.SortStableFunc(reductions, func(a, b reduction) int { return len(a.dropped) - len(b.dropped) })
	for _, r := range reductions {
		suggestions = append(suggestions, a.suggestCount(r))
	}
	return suggestions
}

// try reports whether the plan fits at a value, in steps if only problems of
// these causes remain: a race is no reason to give up servers.
func (a *adviser) try(k knob, value int, batched ...rule.Cause) (r reduction, fits bool) {
	dropped, known := k.dropped(value)
	if !known {
		return r, false
	}
	r = reduction{knob: k, value: value, dropped: dropped}
	if k.variable != "" {
		r.vars = map[string]int{k.variable: value}
	}
	plans := without(a.check.Plans, k.example.Plan, dropped)
	problems, fits := a.recheck(plans, a.check.Snapshot)
	if len(problems) > 0 && !slices.ContainsFunc(problems, func(f *rule.Finding) bool { return !slices.Contains(batched, f.Cause) }) {
		smaller := newAdviser(judge(plans, a.check.Snapshot, rule.Full, apply.Phase{Parallelism: a.options.Parallelism}), a.options)
		smaller.known, smaller.variables, smaller.hasty = a.known, r.arguments(), a.hasty
		r.batch, _ = smaller.batch()
		fits = r.batch != nil
	}
	return r, fits
}

// largestFitting gives value 0 if no count above that fits. It searches with quick
// checks, and steps down from there until the gate's own check passes.
func (a *adviser) largestFitting(k knob, batched ...rule.Cause) reduction {
	// Mostly the answer is the count less the failures, so the search starts there.
	guess, exact := k.now, true
	for _, finding := range a.problems {
		guess = min(guess, k.now-finding.FailingMax)
		exact = exact && finding.Basis == report.Proved && finding.Failing == finding.FailingMax
	}
	quick := *a
	quick.hasty = true
	// A quick check that fails is final, so an exact guess takes two checks, not three.
	if exact && guess > 0 && guess < k.now {
		if _, more := quick.try(k, guess+1, batched...); !more {
			if r, fits := a.try(k, guess, batched...); fits {
				return r
			}
		}
	}
	likely := quick.search(k, max(guess, 1), k.now, batched).value
	return a.search(k, likely, likely+1, batched)
}

// search gallops from a guess and then bisects. Replayed verdicts are not quite
// monotone, but the value returned is always one that was checked.
func (a *adviser) search(k knob, guess, tooMany int, batched []rule.Cause) (best reduction) {
	for stride := 1; tooMany-best.value > 1; stride *= 4 {
		value := guess
		if value <= best.value || value >= tooMany {
			value = (best.value + tooMany) / 2
		}
		if r, fits := a.try(k, value, batched...); fits {
			best, guess = r, value+stride
		} else {
			tooMany, guess = value, max(value-stride, 1)
		}
	}
	return best
}

// lowerTogether takes all variables down to one, and then raises each as far as it goes.
func (a *adviser) lowerTogether(knobs []knob) []reduction {
	knobs = slices.DeleteFunc(slices.Clone(knobs), func(k knob) bool { return k.variable == "" || k.now < 2 || k.example.Plan != knobs[0].example.Plan })
	if len(knobs) < 2 {
		return nil
	}
	held := map[string]int{}
	for _, k := range knobs {
		held[k.variable] = 1
	}
	var last reduction
	for _, k := range knobs {
		k = variableKnob(k.example, k.variable, held)
		if _, fits := a.try(k, k.now); fits {
			delete(held, k.variable)
			continue
		}
		if last = a.largestFitting(k); last.value == 0 {
			return nil
		}
		held[k.variable] = last.value
	}
	if last.value == 0 {
		return nil
	}
	last, fits := a.try(last.knob, last.value)
	if last.vars = held; !fits {
		return nil
	}
	return []reduction{last}
}

func (a *adviser) suggestCount(r reduction) report.Suggestion {
	resource := r.example.Address.Resource()
	suggestion := report.Suggestion{Kind: "reduce-count", Resource: resource.String(), Vars: r.vars, Source: sourceOf(r.example)}
	count, healthy, keepsTainted := 0, false, false
	gone := map[plan.Address]bool{}
	for _, address := range r.dropped {
		gone[address] = true
	}
	for _, change := range r.example.Plan.Changes {
		switch {
		case change.Action == plan.Delete || change.Action == plan.Forget || change.Address.Data:
		case !gone[change.Address] && change.Address.Resource() == resource:
			count, keepsTainted = count+1, keepsTainted || change.Tainted
		case gone[change.Address] && change.Action != plan.Create:
			suggestion.Destroys, healthy = append(suggestion.Destroys, change.Address.String()), healthy || !change.Tainted
		}
	}
	suggestion.Count = &count
	if len(suggestion.Destroys) > 0 && !healthy {
		suggestion.Detail = append(suggestion.Detail, "All that it destroys is tainted, so the plan would destroy it anyway.")
	} else if healthy && keepsTainted {
		suggestion.Detail = append(suggestion.Detail, "A lower count removes the last instances, not the failed ones. To keep the healthy ones, "+
			"first give them and what is paired with them the low indexes with `state mv`, and check again.")
	}
	switch {
	case r.vars != nil:
		a.suggestVariables(&suggestion, r)
	case r.example.Block.Repeat == "for_each":
		suggestion.Summary = fmt.Sprintf("Remove %s of the %d from the for_each of %s", words.Count(r.now-r.value, "key"), r.now, resource)
		suggestion.Detail = append(suggestion.Detail, "Any will do if they are alike. This was checked without "+words.List(r.keys())+".")
		suggestion.Kind = "remove-keys"
	default:
		suggestion.Kind, suggestion.Summary = "edit-count", fmt.Sprintf("Lower the count of %s from %d to %d", resource, r.now, r.value)
	}
	if r.batch != nil {
		suggestion.Summary += ", and " + strings.ToLower(r.batch.Summary[:1]) + r.batch.Summary[1:]
		suggestion.Steps = r.batch.Steps
	}
	a.locate(&suggestion, r.example.Plan)
	return suggestion
}

func (r reduction) arguments() (arguments []string) {
	for _, name := range slices.Sorted(maps.Keys(r.vars)) {
		arguments = append(arguments, "-var", fmt.Sprintf("%s=%d", name, r.vars[name]))
	}
	return arguments
}

func (r reduction) keys() (keys []string) {
	for _, address := range r.dropped {
		if address.Resource() == r.example.Address.Resource() {
			keys = append(keys, address.Key)
		}
	}
	return keys
}

func (a *adviser) suggestVariables(suggestion *report.Suggestion, r reduction) {
	p := r.example.Plan
	var changes []string
	for _, name := range slices.Sorted(maps.Keys(r.vars)) {
		changes = append(changes, fmt.Sprintf("%s from %d to %d", name, p.Counts[name], r.vars[name]))
	}
	suggestion.Summary = "Lower " + strings.Join(changes, " and ")
	suggestion.Detail = append(suggestion.Detail, "Unless you change it where it is set, the next plain apply returns to the old count.")
	if r.batch != nil {
		// A kind of its own, since the variables alone would not do.
		suggestion.Kind = "reduce-count-in-steps"
	} else {
		suggestion.Command = a.step(p, nil, a.options.Parallelism, r.arguments()...).Command
	}
	if r.example.StateInDoubt() {
		suggestion.Destroys = append(suggestion.Destroys, "whatever exists beyond that count, since the state was not read")
	}
}
