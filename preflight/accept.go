package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// An Ignore accepts the findings of a rule.
type Ignore struct {
	Rule string
	// Address, if not empty, narrows it to an instance, a resource or a module.
	// A finding is accepted only if all of its instances are covered.
	Address string
}

func (i Ignore) covers(address plan.Address) bool {
	within := func(whole string) bool {
		rest, found := strings.CutPrefix(whole, i.Address)
		return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
	}
	return i.Address == "" || within(address.String()) || within(address.Block()+address.Key)
}

// annotate marks what the user accepts, both in the report and in the check that
// advice reads, and says where a finding spans inputs.
func annotate(result *report.Report, check *rule.Check, options Options) error {
	if err := checkRuleNames(check.Plans, options); err != nil {
		return err
	}
	for i, finding := range check.Findings {
		finding.Accepted = accepts(options, finding)
		shown := &result.Findings[i]
		shown.Accepted = finding.Accepted
		shown.Evidence = append(shown.Evidence, slices.Concat(sharedBetweenInputs(finding), explainIgnores(options, finding))...)
	}
	for i, gap := range result.Unchecked {
		result.Unchecked[i].Accepted = slices.Contains(options.AllowUnchecked, gap.Rule)
	}
	return nil
}

// accepts reports whether the user has chosen to go ahead despite a finding.
func accepts(options Options, finding *rule.Finding) bool {
	if options.AllowRisk && finding.Severity == report.SeverityRisk || slices.Contains(options.Ignore, Ignore{Rule: finding.Rule}) {
		return true
	}
	return len(finding.About) > 0 && len(notIgnored(options, finding)) == 0
}

func notIgnored(options Options, finding *rule.Finding) []*apply.Instance {
	return slices.DeleteFunc(slices.Clone(finding.About), func(instance *apply.Instance) bool {
		return slices.ContainsFunc(instance.Block.Ignores, func(i plan.Ignore) bool { return i.Rule == finding.Rule }) ||
			slices.ContainsFunc(options.Ignore, func(i Ignore) bool { return i.Rule == finding.Rule && i.covers(instance.Address) })
	})
}

func commentedReasons(finding *rule.Finding) (sentences []string) {
	for _, instance := range finding.About {
		for _, ignore := range instance.Block.Ignores {
			sentence := "Accepted by a comment: " + ignore.Reason
			if ignore.Rule == finding.Rule && ignore.Reason != "" && !slices.Contains(sentences, sentence) {
				sentences = append(sentences, sentence)
			}
		}
	}
	return sentences
}

// explainIgnores gives the user's reasons, or says why an ignore does not hold.
func explainIgnores(options Options, finding *rule.Finding) []string {
	if finding.Accepted {
		return commentedReasons(finding)
	}
	if left := notIgnored(options, finding); len(left) < len(finding.About) && finding.Severity != report.SeverityNote {
		return []string{"This still counts, because the ignore does not cover " + words.List(grouped(left)) + "."}
	}
	return nil
}

func sharedBetweenInputs(finding *rule.Finding) []string {
	var names []string
	seen := map[*plan.Plan]bool{}
	for _, instance := range finding.About {
		if !seen[instance.Plan] {
			seen[instance.Plan], names = true, append(names, instance.Plan.Name)
		}
	}
	if len(names) < 2 {
		return nil
	}
	return []string{fmt.Sprintf("This counts %d inputs together: %s.", len(names), words.List(names))}
}

// checkRuleNames refuses a misspelt rule, which would otherwise accept nothing in silence.
func checkRuleNames(plans []*plan.Plan, options Options) error {
	names := slices.Clone(options.AllowUnchecked)
	for _, ignore := range options.Ignore {
		names = append(names, ignore.Rule)
	}
	for _, name := range names {
		if err := checkRuleName(name); err != nil {
			return err
		}
	}
	for _, p := range plans {
		for _, change := range p.Changes {
			for _, ignore := range change.Block.Ignores {
				if err := checkRuleName(ignore.Rule); err != nil {
					return fmt.Errorf("%s:%d: tffit:ignore on %s: %w", change.Block.File, change.Block.Line, change.Address.Block(), err)
				}
			}
		}
	}
	return nil
}

func checkRuleName(name string) error {
	var names []string
	for _, known := range Rules() {
		names = append(names, known.Name)
	}
	if slices.Contains(names, name) {
		return nil
	}
	if nearest := words.Nearest(name, names); nearest != "" {
		return fmt.Errorf("unknown rule %q; did you mean %s?", name, nearest)
	}
	return fmt.Errorf("unknown rule %q; `tffit rules` lists them", name)
}
