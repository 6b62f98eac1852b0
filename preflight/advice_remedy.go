package preflight

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// An offer is a remedy that a rule proposes for its finding.
type offer struct {
	rule.Remedy
	about []*apply.Instance
}

func (a *adviser) offers() (offers []offer) {
	for _, finding := range a.problems {
		proposed := finding.Remedies
		if finding.MoreRemedies != nil {
			proposed = slices.Concat(proposed, finding.MoreRemedies())
		}
		for _, remedy := range proposed {
			offers = append(offers, offer{remedy, finding.About})
		}
	}
	return offers
}

// remedies returns, of each kind on offer for a resource, the first that cures
// every problem. It changes nothing, so it may run beside the other searches.
func (a *adviser) remedies(offers []offer) (suggestions []report.Suggestion) {
	for _, o := range offers {
		suggestion := o.Suggestion
		if slices.ContainsFunc(suggestions, func(s report.Suggestion) bool { return s.Kind == suggestion.Kind && s.Resource == suggestion.Resource }) ||
			!a.cures(o.Remedy) {
			continue
		}
		if at := slices.IndexFunc(o.about, func(i *apply.Instance) bool { return i.Address.Resource().String() == suggestion.Resource }); at >= 0 {
			suggestion.Source = sourceOf(o.about[at])
			a.locate(&suggestion, o.about[at].Plan)
		}
		suggestions = append(suggestions, suggestion)
	}
	return suggestions
}

func (a *adviser) cures(remedy rule.Remedy) bool {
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
