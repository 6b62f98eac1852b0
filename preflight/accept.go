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

// accepts reports whether the user has chosen to go ahead despite a finding.
func (o Options) accepts(finding *rule.Finding) bool {
	if o.AllowRisk && finding.Severity == report.SeverityRisk {
		return true
	}
	if slices.Contains(o.Ignore, Ignore{Rule: finding.Rule}) {
		return true
	}
	counts := func(instance *apply.Instance) bool { return !o.ignores(finding.Rule, instance) }
	return len(finding.About) > 0 && !slices.ContainsFunc(finding.About, counts)
}

// ignores reports whether an option or a comment accepts a rule's findings about the instance.
func (o Options) ignores(ruleName string, instance *apply.Instance) bool {
	byComment := func(i plan.Ignore) bool { return i.Rule == ruleName }
	byOption := func(i Ignore) bool { return i.Rule == ruleName && i.covers(instance.Address) }
	return slices.ContainsFunc(instance.Block.Ignores, byComment) || slices.ContainsFunc(o.Ignore, byOption)
}

// explainIgnores gives the user's reasons for an accepted finding, or says why an ignore does not hold.
func (o Options) explainIgnores(finding *rule.Finding) []string {
	if o.accepts(finding) {
		return commentedReasons(finding)
	}
	uncovered := slices.DeleteFunc(slices.Clone(finding.About), func(instance *apply.Instance) bool {
		return o.ignores(finding.Rule, instance)
	})
	if len(uncovered) == len(finding.About) || finding.Severity == report.SeverityNote {
		return nil
	}
	return []string{"This still counts, because the ignore does not cover " + words.List(grouped(uncovered)) + "."}
}

func commentedReasons(finding *rule.Finding) []string {
	var sentences []string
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

// checkRuleNames refuses a misspelt rule, which would otherwise accept nothing in silence.
func checkRuleNames(plans []*plan.Plan, options Options) error {
	var known []string
	for _, r := range Rules() {
		known = append(known, r.Name)
	}
	typed := slices.Clone(options.AllowUnchecked)
	for _, ignore := range options.Ignore {
		typed = append(typed, ignore.Rule)
	}
	for _, name := range typed {
		if err := checkRuleName(name, known); err != nil {
			return err
		}
	}
	for _, p := range plans {
		for _, change := range p.Changes {
			block := change.Block
			for _, ignore := range block.Ignores {
				if err := checkRuleName(ignore.Rule, known); err != nil {
					return fmt.Errorf("%s:%d: tffit:ignore on %s: %w", block.File, block.Line, change.Address.Block(), err)
				}
			}
		}
	}
	return nil
}

func checkRuleName(name string, known []string) error {
	if slices.Contains(known, name) {
		return nil
	}
	nearest := words.Nearest(name, known)
	if nearest != "" {
		return fmt.Errorf("unknown rule %q; did you mean %s?", name, nearest)
	}
	return fmt.Errorf("unknown rule %q; `tffit rules` lists them", name)
}
