package preflight

import (
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

// redact keeps the plans' sensitive values out of every sentence.
func redact(result *report.Report, plans []*plan.Plan) {
	texts := []*string{&result.Summary}
	each := func(list []string) {
		for i := range list {
			texts = append(texts, &list[i])
		}
	}
	for i := range result.Findings {
		finding := &result.Findings[i]
		texts = append(texts, &finding.Summary, &finding.Error, &finding.Fix)
		each(finding.Evidence)
		if finding.Places == nil {
			continue
		}
		for j := range finding.Places.Rows {
			texts = append(texts, &finding.Places.Rows[j].LimitedBy)
		}
	}
	for i := range result.Unchecked {
		texts = append(texts, &result.Unchecked[i].Reason, &result.Unchecked[i].Cure)
	}
	for i := range result.Suggestions {
		suggestion := &result.Suggestions[i]
		texts = append(texts, &suggestion.Summary, &suggestion.Command)
		each(suggestion.Detail)
		for j := range suggestion.Steps {
			texts = append(texts, &suggestion.Steps[j].Command)
		}
	}
	each(result.Advice)
	each(result.Assumptions)
	each(result.Notes)
	for _, p := range plans {
		for _, text := range texts {
			*text = p.Redact(*text)
		}
	}
}
