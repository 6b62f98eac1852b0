package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/background"
	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// An adviser looks for changes that make the plans fit, and proves each by
// checking the changed plans.
type adviser struct {
	check   *rule.Check
	options Options
	// problems are the findings that count.
	problems []*rule.Finding
	// known are the gaps of the user's own plans.
	known []*rule.Gap
	// variables are the -var arguments that lead to the plans of check.
	variables []string
	// hasty makes each check a quick one, which proves nothing.
	hasty bool
}

func newAdviser(check *rule.Check, options Options) *adviser {
	a := &adviser{check: check, options: options, known: check.Gaps}
	a.problems = a.counting(check)
	return a
}

func advise(check *rule.Check, options Options) (suggestions []report.Suggestion, advice []string) {
	a := newAdviser(check, options)
	suggestions, advice = []report.Suggestion{}, []string{}
	if len(a.problems) == 0 {
		return suggestions, advice
	}
	// A batch gives up nothing, a smaller count is in the user's hands, and a
	// remedy takes an edit or an operator.
	offers := a.offers()
	remedies := background.Start(func() []report.Suggestion { return a.remedies(offers) })
	batch, whyNot := a.batch()
	if batch != nil {
		a.locate(batch, a.problems[0].About[0].Plan)
		suggestions = append(suggestions, *batch)
	} else if whyNot != "" {
		advice = append(advice, "Batching will not help: "+whyNot+".")
	}
	suggestions = slices.Concat(suggestions, a.smallerCounts(), remedies())
	for i := range suggestions {
		disarm(&suggestions[i])
	}
	slices.SortStableFunc(suggestions, func(a, b report.Suggestion) int { return min(len(a.Destroys), 1) - min(len(b.Destroys), 1) })
	if len(suggestions) > 0 && len(check.Gaps) > 0 {
		advice = append(advice, "The suggestions hold for what was checked; what was not may still stand in their way.")
	}
	return append([]report.Suggestion{}, suggestions...), advice
}

// locate says which input a suggestion is for, where that is not plain.
func (a *adviser) locate(suggestion *report.Suggestion, p *plan.Plan) {
	if len(a.check.Plans) > 1 {
		suggestion.Input, suggestion.Summary = p.Name, suggestion.Summary+" in "+p.Name
	}
}

// disarm leaves nothing to paste in a suggestion that destroys something.
func disarm(suggestion *report.Suggestion) {
	suggestion.Destroys = append([]string{}, suggestion.Destroys...)
	if len(suggestion.Destroys) == 0 {
		return
	}
	suggestion.Command = ""
	for i := range suggestion.Steps {
		suggestion.Steps[i].Command = ""
	}
}

func (a *adviser) counting(check *rule.Check) []*rule.Finding {
	return slices.DeleteFunc(slices.Clone(check.Findings), func(f *rule.Finding) bool {
		return f.Severity == report.SeverityNote || accepts(a.options, f)
	})
}

func (a *adviser) caused(cause rule.Cause) bool {
	return slices.ContainsFunc(a.problems, func(f *rule.Finding) bool { return f.Cause == cause })
}

// recheck returns the problems of changed plans, and whether they have none and
// no gap that the original check did not have too.
func (a *adviser) recheck(plans []*plan.Plan, snapshot *cloud.Snapshot, phases ...apply.Phase) (problems []*rule.Finding, fits bool) {
	if len(phases) == 0 {
		phases = []apply.Phase{{Parallelism: a.options.Parallelism}}
	}
	effort := rule.VerdictOnly
	if a.hasty {
		effort = rule.Approximate
	}
	changed := judge(plans, snapshot, effort, phases...)
	problems = a.counting(changed)
	return problems, len(problems) == 0 && !slices.ContainsFunc(changed.Gaps, func(gap *rule.Gap) bool {
		return !slices.ContainsFunc(a.known, func(known *rule.Gap) bool { return known.Text == gap.Text })
	})
}

func (a *adviser) fits(plans []*plan.Plan, snapshot *cloud.Snapshot, phases ...apply.Phase) bool {
	_, fits := a.recheck(plans, snapshot, phases...)
	return fits
}

// command writes the user's apply with further arguments. A -var that they set
// again is left out.
func (a *adviser) command(p *plan.Plan, more ...string) string {
	words := []string{cmp.Or(a.options.Engine, p.Engine, "terraform")}
	if a.options.Chdir != "" {
		words = append(words, "-chdir="+a.options.Chdir)
	}
	words = append(words, "apply")
	for _, arg := range a.options.Args {
		assignment, isVar := strings.CutPrefix(arg, "-var=")
		name, _, _ := strings.Cut(assignment, "=")
		if !isVar || !slices.ContainsFunc(more, func(word string) bool { return strings.HasPrefix(word, name+"=") }) {
			words = append(words, arg)
		}
	}
	words = append(words, more...)
	for i, word := range words {
		words[i] = shell.Word(word)
	}
	return strings.Join(words, " ")
}
