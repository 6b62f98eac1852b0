package preflight

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// An adviser looks for changes that make the plans fit, and proves each by
// checking the changed plans.
type adviser struct {
	check   *model.Check
	options Options
	// problems are the findings that count.
	problems []*model.Finding
}

func advise(check *model.Check, options Options) (suggestions []report.Suggestion, advice []string) {
	a := &adviser{check: check, options: options}
	for _, finding := range check.Findings {
		if finding.Severity != report.SeverityNote {
			a.problems = append(a.problems, finding)
		}
	}
	suggestions, advice = []report.Suggestion{}, []string{}
	if len(a.problems) == 0 {
		return suggestions, advice
	}
	suggestions = append(suggestions, a.smallerCounts()...)
	// What destroys nothing comes first.
	slices.SortStableFunc(suggestions, func(a, b report.Suggestion) int { return min(len(a.Destroys), 1) - min(len(b.Destroys), 1) })
	return suggestions, advice
}

// fits reports whether changed plans have no finding, and no gap of a kind that
// the original check did not have too.
func (a *adviser) fits(plans []*plan.Plan, snapshot *cloud.Snapshot, phases ...model.Phase) bool {
	if len(phases) == 0 {
		phases = []model.Phase{{Parallelism: a.options.Parallelism}}
	}
	changed := judge(plans, snapshot, true, phases...)
	for _, gap := range changed.Gaps {
		if !slices.ContainsFunc(a.check.Gaps, func(known *model.Gap) bool { return known.Reason == gap.Reason }) {
			return false
		}
	}
	return !slices.ContainsFunc(changed.Findings, func(f *model.Finding) bool { return f.Severity != report.SeverityNote })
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
		words[i] = model.ShellWord(word)
	}
	return strings.Join(words, " ")
}
