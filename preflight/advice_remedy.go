package preflight

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// remedies returns, of each kind that the rules offer for a resource, the first
// that cures every problem.
func (a *adviser) remedies() (suggestions []report.Suggestion) {
	for _, finding := range a.problems {
		offered := finding.Remedies
		if finding.MoreRemedies != nil {
			offered = slices.Concat(offered, finding.MoreRemedies())
		}
		for _, remedy := range offered {
			suggestion := remedy.Suggestion
			if slices.ContainsFunc(suggestions, func(s report.Suggestion) bool { return s.Kind == suggestion.Kind && s.Resource == suggestion.Resource }) ||
				!a.cures(remedy) {
				continue
			}
			if at := slices.IndexFunc(finding.About, func(i *model.Instance) bool { return i.Address.Resource().String() == suggestion.Resource }); at >= 0 {
				suggestion.Source = sourceOf(finding.About[at])
				a.locate(&suggestion, finding.About[at].Plan)
			}
			suggestions = append(suggestions, suggestion)
		}
	}
	return suggestions
}

func (a *adviser) cures(remedy model.Remedy) bool {
	plans, snapshot := a.check.Plans, a.check.Snapshot
	if remedy.Alter != nil {
		snapshot = remedy.Alter(snapshot)
	}
	if remedy.Edit != nil {
		plans = slices.Clone(plans)
		for i, p := range plans {
			edited := *p
			edited.Changes = make([]*plan.Change, len(p.Changes))
			for j, change := range p.Changes {
				changed := *change
				changed.After, edited.Changes[j] = remedy.Edit(change), &changed
			}
			plans[i] = &edited
		}
	}
	return a.fits(plans, snapshot)
}
