package preflight

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// headline sums up a report whose verdict is set.
func headline(result *report.Report, plans []*plan.Plan) string {
	if slices.ContainsFunc(plans, func(p *plan.Plan) bool { return p.StateUnknown }) {
		return outcome(result) + "; without a state, everything is taken as new"
	}
	return outcome(result)
}

func outcome(result *report.Report) string {
	var counting, accepted []report.Finding
	for _, finding := range result.Findings {
		if finding.Severity == report.SeverityNote {
			continue
		}
		if finding.Accepted {
			accepted = append(accepted, finding)
		} else {
			counting = append(counting, finding)
		}
	}
	switch {
	case len(counting) > 1:
		return fmt.Sprintf("%s, and %s", counting[0].Summary, words.Count(len(counting)-1, "more finding"))
	case len(counting) == 1:
		return counting[0].Summary
	case result.Verdict == report.Incomplete && lacksOnlyCapacity(result):
		return "nothing found in quotas, volumes or names, but not everything could be checked"
	case result.Verdict == report.Incomplete:
		return "nothing found, but not everything could be checked"
	case len(accepted) > 0:
		return "nothing found but what was accepted"
	case len(result.Unchecked) > 0:
		return "nothing found in what could be checked"
	case len(result.Demand) == 0:
		return "the plan takes nothing that tffit judges"
	}
	return fmt.Sprintf("the plan fits (%s judged)", words.Count(len(result.Demand), "resource"))
}

// lacksOnlyCapacity reports whether all that a tenant can see was checked.
func lacksOnlyCapacity(result *report.Report) bool {
	needOperator := []string{rule.NoValidHost.Name, rule.NoValidBackend.Name, rule.AddressExhausted.Name}
	for _, gap := range result.Unchecked {
		if !slices.Contains(needOperator, gap.Rule) {
			return false
		}
	}
	return true
}
