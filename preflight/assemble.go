package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/advice"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/order"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// newReport turns what the rules found into addresses and sorted lists.
func newReport(check *rule.Check, options Options) *report.Report {
	result := &report.Report{
		FormatVersion: report.FormatVersion,
		Targets:       append([]report.Target{}, check.Targets...),
		Findings:      []report.Finding{},
		Suggestions:   []report.Suggestion{},
		Advice:        []string{},
		Unchecked:     describeGaps(check.Gaps),
		Assumptions:   append([]string{}, check.Assumptions...),
		Notes:         []string{},
		Demand:        []report.Demand{},
		PassedOver:    check.PassedOver(),
	}
	slices.Sort(result.Assumptions)
	for _, finding := range check.Findings {
		result.Findings = append(result.Findings, describeFinding(check, finding, options))
	}
	for _, p := range check.Plans {
		result.Notes = append(result.Notes, p.Notes...)
	}
	for _, instance := range check.Instances {
		if check.Judged(instance) {
			result.Demand = append(result.Demand, report.Demand{
				Input:   instance.Plan.Name,
				Address: instance.Address.String(),
				Action:  string(instance.Action),
			})
		}
	}
	return result
}

// rankFindings puts the worst first, and among equals the one that strikes first.
func rankFindings(findings []*rule.Finding) {
	severities := []report.Severity{report.SeverityFail, report.SeverityRisk, report.SeverityNote}
	slices.SortStableFunc(findings, func(a, b *rule.Finding) int {
		return cmp.Or(
			cmp.Compare(slices.Index(severities, a.Severity), slices.Index(severities, b.Severity)),
			cmp.Compare(a.Stage, b.Stage),
		)
	})
	for i, finding := range findings {
		discountEarlier(finding, findings[:i])
	}
}

// discountEarlier lowers the fewest failures of a finding by the instances that
// an earlier stage has already refused: a server over quota needs no host.
func discountEarlier(finding *rule.Finding, earlier []*rule.Finding) {
	refused := 0
	for _, other := range earlier {
		strikesFirst := other.Severity == report.SeverityFail && other.Stage < finding.Stage
		if strikesFirst && other.Rule != finding.Rule && slices.Equal(resourcesOf(other.About), resourcesOf(finding.About)) {
			refused = max(refused, other.Failing)
		}
	}
	if finding.Failing > 0 {
		finding.Failing = max(finding.Failing-refused, 1)
	}
}

func describeFinding(check *rule.Check, finding *rule.Finding, options Options) report.Finding {
	described := finding.Finding
	described.Addresses = resourcesOf(finding.About)
	described.Instances = grouped(finding.About)
	described.Accepted = options.accepts(finding)
	described.Evidence = append([]string{}, finding.Evidence...)
	inputs := inputsOf(finding.About)
	if len(inputs) > 1 {
		together := fmt.Sprintf("This counts %d inputs together: %s.", len(inputs), words.List(inputs))
		described.Evidence = append(described.Evidence, together)
	}
	described.Evidence = append(described.Evidence, options.explainIgnores(finding)...)
	if len(finding.About) > 0 {
		described.Input = inputs[0]
		described.Source = advice.SourceOf(finding.About[0])
	}
	described.Blocks = []string{}
	if finding.Severity != report.SeverityNote {
		skipped := blockedBy(check, finding.About)
		described.Blocks = resourcesOf(skipped)
		described.BlockedInstances = grouped(skipped)
	}
	return described
}

func inputsOf(instances []*apply.Instance) []string {
	var names []string
	seen := map[*plan.Plan]bool{}
	for _, instance := range instances {
		if !seen[instance.Plan] {
			seen[instance.Plan] = true
			names = append(names, instance.Plan.Name)
		}
	}
	return names
}

// blockedBy returns the instances that are skipped if one of these fails.
func blockedBy(check *rule.Check, failing []*apply.Instance) []*apply.Instance {
	var steps []order.Step
	fails := map[*apply.Instance]bool{}
	for _, instance := range failing {
		steps = append(steps, instance.Take)
		fails[instance] = true
	}
	later := check.Graph.Descendants(steps...)
	var skipped []*apply.Instance
	for _, instance := range check.Instances {
		step := instance.Take
		if step == order.None {
			step = instance.Free
		}
		if instance.Changes() && later[step] && !fails[instance] {
			skipped = append(skipped, instance)
		}
	}
	return skipped
}

// describeGaps gives all gaps of one cause the same cure. Where that offers a
// waiver, it names all of their rules, since waiving only one would not help.
func describeGaps(gaps []*rule.Gap) []report.Unchecked {
	gaps = slices.SortedFunc(slices.Values(gaps), func(a, b *rule.Gap) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.Text, b.Text))
	})
	rulesByCause := map[string][]string{}
	for _, gap := range gaps {
		rulesByCause[gap.Text] = append(rulesByCause[gap.Text], gap.Rule)
	}
	described := []report.Unchecked{}
	for _, gap := range gaps {
		unread, isUnread := gap.Reason.(rule.Unread)
		described = append(described, report.Unchecked{
			Rule:      gap.Rule,
			Reason:    gap.Text,
			Cure:      gap.Reason.Cure().For(strings.Join(rulesByCause[gap.Text], ",")),
			Denied:    isUnread && unread.Status == cloud.Denied,
			Addresses: resourcesOf(gap.About),
		})
	}
	return described
}
