package model

import (
	"github.com/tffit/tffit/preflight/internal/rule"
)

// Adapt runs a cloud that has not moved yet as a rule.Cloud.
func Adapt(old Cloud) rule.Cloud {
	adapted := rule.Cloud{Name: old.Name, Title: old.Title, Answer: old.Answer}
	for _, r := range old.Rules {
		adapted.Rules = append(adapted.Rules, rule.Text{Kind: rule.Kind{Name: r.Name, Summary: Summaries[r.Name]}, Doc: r.Doc})
	}
	adapted.Role = func(resourceType string) rule.Role {
		if old.Judges(resourceType) {
			return rule.Judged
		}
		return rule.Foreign
	}
	adapted.Check = func(check *rule.Check) {
		old.Needs(check.Apply, check.Snapshot, &check.Query)
		c := &Check{Apply: check.Apply, Snapshot: check.Snapshot, Brief: check.Effort != rule.Full, Hasty: check.Effort == rule.Approximate}
		old.Check(c)
		check.Targets = append(check.Targets, c.Targets...)
		check.Findings = append(check.Findings, c.Findings...)
		check.Assumptions = append(check.Assumptions, c.Assumptions...)
		for instance := range c.Judged {
			check.Judge(instance)
		}
		for _, gap := range c.Gaps {
			check.Pass(rule.Kind{Name: gap.Rule}).Unchecked(rule.Limitation{Text: gap.Reason, CuredBy: rule.Cure{Text: gap.Cure}}, gap.About...)
		}
	}
	return adapted
}
