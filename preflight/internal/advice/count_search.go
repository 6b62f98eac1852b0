package advice

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// A reduction is a proved way to ask for less. Its value is 0 if none was found.
type reduction struct {
	countVariable
	value int
	// vars has every root variable that is lowered.
	vars    map[string]int
	dropped []plan.Address
	// batch, if not nil, is how the smaller plan must be applied.
	batch *batch
}

// smallerCounts suggests the reductions, the least loss first.
func (a *adviser) smallerCounts() []report.Suggestion {
	// A race alone is cured by slowing down, and a mistake by no count.
	lacksRoom := a.hasCause(rule.Shortage) || a.hasCause(rule.Order)
	if !lacksRoom || a.hasCause(rule.Mistake) {
		return nil
	}
	reductions := a.reductions(a.countVariables())
	slices.SortStableFunc(reductions, func(a, b reduction) int { return len(a.dropped) - len(b.dropped) })
	var suggestions []report.Suggestion
	for _, r := range reductions {
		suggestions = append(suggestions, a.suggestCount(r))
	}
	return suggestions
}

// reductions returns each count that cures the problems alone. Failing that it
// lowers several together, and last it tries one count with an apply in steps.
func (a *adviser) reductions(variables []countVariable) []reduction {
	var alone []reduction
	for _, v := range variables {
		r := a.largestFitting(v, rule.Race)
		if r.value > 0 {
			alone = append(alone, r)
		}
	}
	if len(alone) > 0 {
		return alone
	}
	if together, found := a.lowerTogether(variables); found {
		return []reduction{together}
	}
	for _, v := range variables {
		r := a.largestFitting(v, rule.Race, rule.Order)
		if r.value > 0 {
			return []reduction{r}
		}
	}
	return nil
}

// try reports whether the plans fit at a value. If only problems with the batchable
// causes remain, it looks for a batch too: a race is no reason to give up servers.
func (a *adviser) try(v countVariable, value int, batchable ...rule.Cause) (reduction, bool) {
	dropped, known := v.dropped(value)
	if !known {
		return reduction{}, false
	}
	r := reduction{countVariable: v, value: value, dropped: dropped}
	if v.name != "" {
		r.vars = map[string]int{v.name: value}
	}
	plans := without(a.check.Plans, v.example.Plan, dropped)
	problems, fits := a.recheck(plans, a.check.Snapshot)
	unbatchable := func(f *rule.Finding) bool { return !slices.Contains(batchable, f.Cause) }
	if len(problems) == 0 || slices.ContainsFunc(problems, unbatchable) {
		return r, fits
	}

	// A batch is planned from the findings' details, which only a full check gives.
	smaller := *a
	smaller.check = a.options.Check(plans, a.check.Snapshot, rule.Full, a.wholeApply())
	smaller.problems = a.problemsIn(smaller.check)
	smaller.vars = r.vars
	r.batch, _ = smaller.findBatch()
	return r, r.batch != nil
}

// largestFitting searches with approximate checks, and steps down from their
// answer until a real one passes.
func (a *adviser) largestFitting(v countVariable, batchable ...rule.Cause) reduction {
	approximate := *a
	approximate.effort = rule.Approximate
	guess, exact := a.guess(v)

	// An approximate check that fails is final, so an exact guess takes two checks, not three.
	if exact && guess > 0 && guess < v.current {
		if _, moreFit := approximate.try(v, guess+1, batchable...); !moreFit {
			if r, fits := a.try(v, guess, batchable...); fits {
				return r
			}
		}
	}
	likely := approximate.search(v, max(guess, 1), v.current, batchable).value
	return a.search(v, likely, likely+1, batchable)
}

// guess returns the count less the failures, which is mostly the answer. It is
// exact if arithmetic gave the number of failures.
func (a *adviser) guess(v countVariable) (value int, exact bool) {
	value = v.current
	exact = true
	for _, finding := range a.problems {
		value = min(value, v.current-finding.FailingMax)
		if finding.Basis != report.Proved || finding.Failing != finding.FailingMax {
			exact = false
		}
	}
	return value, exact
}

// search gallops from a guess and then bisects. Replayed verdicts are not quite
// monotone, but the value returned is always one that was checked.
func (a *adviser) search(v countVariable, guess, tooMany int, batchable []rule.Cause) reduction {
	var best reduction
	for stride := 1; tooMany-best.value > 1; stride *= 4 {
		value := guess
		if value <= best.value || value >= tooMany {
			value = (best.value + tooMany) / 2
		}
		if r, fits := a.try(v, value, batchable...); fits {
			best = r
			guess = value + stride
		} else {
			tooMany = value
			guess = max(value-stride, 1)
		}
	}
	return best
}

// lowerTogether takes one plan's root variables down to one, and then raises each as far as it goes.
func (a *adviser) lowerTogether(candidates []countVariable) (reduction, bool) {
	var variables []countVariable
	held := map[string]int{}
	for _, v := range candidates {
		if v.name != "" && v.current > 1 && v.example.Plan == candidates[0].example.Plan {
			variables = append(variables, v)
			held[v.name] = 1
		}
	}
	if len(variables) < 2 {
		return reduction{}, false
	}
	var last reduction
	for _, v := range variables {
		v = rootVariable(v.example, v.name, held)
		if _, fits := a.try(v, v.current); fits {
			delete(held, v.name)
			continue
		}
		last = a.largestFitting(v)
		if last.value == 0 {
			return reduction{}, false
		}
		held[v.name] = last.value
	}
	if last.value == 0 {
		return reduction{}, false
	}
	// Variables were raised after the last search, so the final values are checked once more.
	final, fits := a.try(last.countVariable, last.value)
	final.vars = held
	return final, fits
}
