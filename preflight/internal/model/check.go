// Package model carries the clouds that have not moved to package rule yet.
package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// A Check is handed to each cloud's rules, which report through it.
type Check struct {
	*Apply
	Snapshot *cloud.Snapshot
	// Brief means that only the verdict is wanted, as when advice is proved.
	// Hasty means that a pass need only be likely, as in a search.
	Brief, Hasty bool

	Targets     []report.Target
	Findings    []*Finding
	Gaps        []*Gap
	Assumptions []string
	Judged      map[*Instance]bool

	refusals map[refusalKey]*Finding
	gaps     map[[2]string]*Gap
}

// The types that have moved.
type (
	Apply    = apply.Apply
	Instance = apply.Instance
	Phase    = apply.Phase
	Finding  = rule.Finding
	Stage    = rule.Stage
	Remedy   = rule.Remedy
)

// The constants that have moved.
const (
	AtScheduling = rule.AtScheduling
	AtBuild      = rule.AtBuild
	Mistake      = rule.Mistake
	Shortage     = rule.Shortage
	Order        = rule.Order
	Race         = rule.Race
)

// The functions that have moved.
var (
	NewApply = apply.New
	Differs  = apply.Differs
	MayLack  = apply.MayLack
)

// A Gap is a report.Unchecked before its instances become addresses.
type Gap struct {
	report.Unchecked
	About []*Instance
}

// Target records a place that the plan applies to.
func (c *Check) Target(target report.Target) {
	if !slices.Contains(c.Targets, target) {
		c.Targets = append(c.Targets, target)
	}
}

// Judge records that an instance's demand was looked at.
func (c *Check) Judge(instance *Instance) {
	if c.Judged == nil {
		c.Judged = map[*Instance]bool{}
	}
	c.Judged[instance] = true
}

// Report records a finding.
func (c *Check) Report(finding *Finding) {
	finding.Basis = cmp.Or(finding.Basis, report.Proved)
	c.Findings = append(c.Findings, finding)
}

// A Refusal is a failure of one instance by itself.
type Refusal struct {
	Rule string
	// Severity is a fail unless it says otherwise.
	Severity report.Severity
	// Summary is the same for all instances that fail alike, and Evidence need not be.
	Summary, Evidence, Error, Fix string
	Stage                         Stage
	// Remedy, if not nil, is taken from the first instance that is refused.
	Remedy *Remedy
}

type refusalKey struct {
	rule, summary string
	plan          *plan.Plan
	block         *plan.Block
}

// Many instances that fail alike need only a few lines of evidence.
const mostEvidence = 5

// Refuse adds an instance to the finding of those in its block that fail alike.
func (c *Check) Refuse(instance *Instance, refusal Refusal) {
	finding := &Finding{About: []*Instance{instance}, Stage: refusal.Stage, Finding: report.Finding{
		Rule: refusal.Rule, Severity: cmp.Or(refusal.Severity, report.SeverityFail),
		Summary: refusal.Summary, Error: refusal.Error, Fix: refusal.Fix,
	}}
	if finding.Severity != report.SeverityNote {
		finding.Failing, finding.FailingMax = 1, 1
	}
	if refusal.Evidence != "" {
		finding.Evidence = []string{refusal.Evidence}
	}
	if refusal.Remedy != nil {
		finding.Remedies = []Remedy{*refusal.Remedy}
	}
	c.Merge(finding)
}

// Merge records a finding, or adds it to an earlier one that says the same of
// the same block, as when each of ten volumes has the same conflict.
func (c *Check) Merge(finding *Finding) {
	key := refusalKey{finding.Rule, finding.Summary, finding.About[0].Plan, finding.About[0].Block}
	earlier := c.refusals[key]
	if earlier == nil {
		if c.refusals == nil {
			c.refusals = map[refusalKey]*Finding{}
		}
		c.refusals[key] = finding
		c.Report(finding)
		return
	}
	for _, instance := range finding.About {
		if !slices.Contains(earlier.About, instance) {
			earlier.About = append(earlier.About, instance)
		}
	}
	earlier.Failing = min(earlier.Failing+finding.Failing, len(earlier.About))
	earlier.FailingMax = min(earlier.FailingMax+finding.FailingMax, len(earlier.About))
	for _, line := range finding.Evidence {
		if len(earlier.Evidence) < mostEvidence && !slices.Contains(earlier.Evidence, line) {
			earlier.Evidence = append(earlier.Evidence, line)
		}
	}
}

// Unchecked records that a rule could not be checked for these instances.
func (c *Check) Unchecked(rule, reason, cure string, about ...*Instance) {
	gap := c.gaps[[2]string{rule, reason}]
	if gap == nil {
		gap = &Gap{Unchecked: report.Unchecked{Rule: rule, Reason: reason, Cure: cure}}
		if c.gaps == nil {
			c.gaps = map[[2]string]*Gap{}
		}
		c.gaps[[2]string{rule, reason}], c.Gaps = gap, append(c.Gaps, gap)
	}
	gap.About = append(gap.About, about...)
}

// Unknown records that a rule hangs on an argument that is not known yet.
func (c *Check) Unknown(rule string, instance *Instance, argument string) {
	cure := "apply what it depends on first with -target, then check again"
	if instance.Block.File == "" {
		cure = "give the HCL with --config-dir, or " + cure
	}
	c.Unchecked(rule, fmt.Sprintf("%s of %s is not known before the apply", argument, instance.Address.Resource()), cure, instance)
}

// Assume records a default that was taken for something no API reveals.
func (c *Check) Assume(assumption string) {
	if !slices.Contains(c.Assumptions, assumption) {
		c.Assumptions = append(c.Assumptions, assumption)
	}
}

// Follow is Instance.Linked, and records a guessed link as an assumption.
func (c *Check) Follow(instance *Instance, value plan.Value, types ...string) *Instance {
	target, guessed := instance.Linked(value, types...)
	if guessed && !c.Brief {
		how := "refers to"
		if target.Address.Key != "" {
			how = "is paired one to one with"
		}
		c.Assume(fmt.Sprintf("%s %s %s; plan JSON does not show it, --config-dir would",
			instance.Address.Block(), how, target.Address.Block()))
	}
	return target
}
