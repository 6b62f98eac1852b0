package preflight

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/order"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// newReport turns what the rules found into addresses and sorted lists.
func newReport(check *rule.Check) *report.Report {
	result := &report.Report{
		FormatVersion: report.FormatVersion, Targets: append([]report.Target{}, check.Targets...),
		Findings: []report.Finding{}, Unchecked: []report.Unchecked{}, Notes: []string{}, Demand: []report.Demand{},
		Assumptions: append([]string{}, check.Assumptions...),
	}
	result.PassedOver = check.PassedOver()
	slices.Sort(result.Assumptions)
	severities := []report.Severity{report.SeverityFail, report.SeverityRisk, report.SeverityNote}
	slices.SortStableFunc(check.Findings, func(a, b *rule.Finding) int {
		return cmp.Or(slices.Index(severities, a.Severity)-slices.Index(severities, b.Severity), int(a.Stage-b.Stage))
	})
	for i, finding := range check.Findings {
		discountEarlier(finding, check.Findings[:i])
		result.Findings = append(result.Findings, describe(check, finding))
	}
	for _, gap := range check.Gaps {
		result.Unchecked = append(result.Unchecked, report.Unchecked{
			Rule: gap.Rule, Reason: gap.Text, Cure: gap.Reason.Cure().For(gap.Rule), Addresses: resourcesOf(gap.About),
		})
	}
	slices.SortFunc(result.Unchecked, func(a, b report.Unchecked) int {
		return cmp.Or(strings.Compare(a.Rule, b.Rule), strings.Compare(a.Reason, b.Reason))
	})
	for _, p := range check.Plans {
		result.Notes = append(result.Notes, p.Notes...)
	}
	for _, instance := range check.Instances {
		if check.Judged(instance) {
			result.Demand = append(result.Demand, report.Demand{
				Input: instance.Plan.Name, Address: instance.Address.String(), Action: string(instance.Action),
			})
		}
	}
	return result
}

// discountEarlier lowers the fewest failures of a finding by the instances that
// an earlier stage has already refused: a server over quota needs no host.
func discountEarlier(finding *rule.Finding, earlier []*rule.Finding) {
	refused := 0
	for _, other := range earlier {
		if other.Severity == report.SeverityFail && other.Stage < finding.Stage && other.Rule != finding.Rule &&
			slices.Equal(resourcesOf(other.About), resourcesOf(finding.About)) {
			refused = max(refused, other.Failing)
		}
	}
	if finding.Failing > 0 {
		finding.Failing = max(finding.Failing-refused, 1)
	}
}

func describe(check *rule.Check, finding *rule.Finding) report.Finding {
	described := finding.Finding
	described.Addresses, described.Instances = resourcesOf(finding.About), grouped(finding.About)
	described.Evidence, described.Blocks = append([]string{}, finding.Evidence...), []string{}
	if len(finding.About) > 0 {
		described.Input, described.Source = finding.About[0].Plan.Name, sourceOf(finding.About[0])
	}
	if finding.Severity != report.SeverityNote {
		skipped := blockedBy(check, finding.About)
		described.Blocks, described.BlockedInstances = resourcesOf(skipped), grouped(skipped)
	}
	return described
}

func sourceOf(instance *apply.Instance) *report.Source {
	if instance.Block.File == "" {
		return nil
	}
	return &report.Source{File: instance.Block.File, Line: instance.Block.Line}
}

// blockedBy returns the instances that are skipped if one of these fails.
func blockedBy(check *rule.Check, failing []*apply.Instance) (skipped []*apply.Instance) {
	steps, own := make([]order.Step, len(failing)), map[*apply.Instance]bool{}
	for i, instance := range failing {
		steps[i], own[instance] = instance.Take, true
	}
	later := check.Graph.Descendants(steps...)
	for _, instance := range check.Instances {
		step := instance.Take
		if step == order.None {
			step = instance.Free
		}
		if step != order.None && later[step] && !own[instance] && !instance.Address.Data {
			skipped = append(skipped, instance)
		}
	}
	return skipped
}

func sortedAddresses(instances []*apply.Instance) []plan.Address {
	addresses := make([]plan.Address, len(instances))
	for i, instance := range instances {
		addresses[i] = instance.Address
	}
	slices.SortFunc(addresses, plan.Address.Compare)
	return slices.Compact(addresses)
}

func resourcesOf(instances []*apply.Instance) []string {
	resources := []string{}
	var last plan.Address
	for _, address := range sortedAddresses(instances) {
		if address.Resource() != last {
			last, resources = address.Resource(), append(resources, address.Resource().String())
		}
	}
	return resources
}

// grouped writes runs of instances as worker[0..9], and many keys as a count.
func grouped(instances []*apply.Instance) []string {
	groups := []string{}
	for rest := sortedAddresses(instances); len(rest) > 0; {
		first, size := rest[0], 1
		start, counted := first.Index()
		for ; size < len(rest) && rest[size].Resource() == first.Resource(); size++ {
			if index, _ := rest[size].Index(); counted && index != start+size {
				break
			}
		}
		switch {
		case size == 1:
			groups = append(groups, first.String())
		case counted:
			groups = append(groups, fmt.Sprintf("%s[%d..%d]", first.Resource(), start, start+size-1))
		default:
			groups = append(groups, fmt.Sprintf("%s[%d keys]", first.Resource(), size))
		}
		rest = rest[size:]
	}
	return groups
}

// conclude sets the verdict and its headline.
func conclude(result *report.Report, plans []*plan.Plan) {
	result.Verdict = result.Decide()
	counting := slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool {
		return f.Accepted || f.Severity == report.SeverityNote
	})
	switch {
	case len(counting) > 1:
		result.Summary = fmt.Sprintf("%s, and %s", counting[0].Summary, words.Count(len(counting)-1, "more finding"))
	case len(counting) == 1:
		result.Summary = counting[0].Summary
	case result.Verdict == report.Incomplete:
		result.Summary = "nothing found" + inWhatWasChecked(result) + ", but not everything could be checked"
	case slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Accepted && f.Severity != report.SeverityNote }):
		result.Summary = "nothing found but what was accepted"
	case len(result.Unchecked) > 0:
		result.Summary = "nothing found in what could be checked"
	case len(result.Demand) == 0:
		result.Summary = "the plan takes nothing that tffit judges"
	default:
		result.Summary = fmt.Sprintf("the plan fits (%s judged)", words.Count(len(result.Demand), "resource"))
	}
	if slices.ContainsFunc(plans, func(p *plan.Plan) bool { return p.StateUnknown }) {
		result.Summary += "; without a state, everything is taken as new"
	}
}

// inWhatWasChecked names what a tenant can see, if all of that was checked.
func inWhatWasChecked(result *report.Report) string {
	needsOperator := []string{rule.NoValidHost.Name, rule.NoValidBackend.Name, rule.AddressExhausted.Name}
	if slices.ContainsFunc(result.Unchecked, func(gap report.Unchecked) bool { return !slices.Contains(needsOperator, gap.Rule) }) {
		return ""
	}
	return " in quotas, volumes or names"
}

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
		for j := 0; finding.Places != nil && j < len(finding.Places.Rows); j++ {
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
