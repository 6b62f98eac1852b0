package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/order"
	"github.com/tffit/tffit/preflight/internal/quota"
	"github.com/tffit/tffit/preflight/report"
)

// A Limit is a question for the quota engine, with the words to report it in.
type Limit struct {
	Rule string
	// Name completes "the plan goes over ...", as in "the cores quota".
	Name string
	// Unit follows each amount, as in "GiB". It may be empty.
	Unit      string
	Max, Used int64
	Claims    Claims
	// Summary replaces the usual one. Error and Fix are as in report.Finding.
	Summary, Error, Fix string
	Stage               Stage
}

// Claims are what instances take from a limit or give back to it.
type Claims []Claim

// A Claim is one instance's take, or its free if the amount is negative.
type Claim struct {
	Instance *Instance
	quota.Claim
}

// Take adds a claim at the instance's create or update. It frees if negative.
func (c *Claims) Take(instance *Instance, amount int64) {
	c.Add(instance, instance.Take, amount, false)
}

// Free gives an amount back when the instance's old object is destroyed.
func (c *Claims) Free(instance *Instance, amount int64) {
	c.Add(instance, instance.Free, -amount, false)
}

// Add adds a claim at any step. Maybe marks one that may not happen.
func (c *Claims) Add(instance *Instance, step order.Step, amount int64, maybe bool) {
	if amount != 0 && step != order.None {
		*c = append(*c, Claim{instance, quota.Claim{Step: step, Amount: amount, Maybe: maybe}})
	}
}

// MayFree returns claims for instances that give back an amount which is not
// known, up to all that is in use. No shortage that they could cure is a fail.
func MayFree(used int64, instances ...*Instance) (claims Claims) {
	for _, instance := range instances {
		claims.Add(instance, instance.Freeing(), -used, true)
	}
	return claims
}

// Takers returns the instances that take something.
func (c Claims) Takers() []*Instance {
	var takers []*Instance
	for _, claim := range c {
		if claim.Amount > 0 && (len(takers) == 0 || takers[len(takers)-1] != claim.Instance) {
			takers = append(takers, claim.Instance)
		}
	}
	return takers
}

// Limit judges a limit. It returns the finding that it reported, if any, and
// the use that the limit would have to allow for every order to succeed.
func (c *Check) Limit(limit Limit) (finding *Finding, peak int64) {
	question := quota.Limit{Max: limit.Max, Used: limit.Used, Claims: make([]quota.Claim, len(limit.Claims))}
	for i, claim := range limit.Claims {
		question.Claims[i] = claim.Claim
	}
	result := quota.Judge(c.Graph, question)
	if result.Outcome == quota.Fits {
		return nil, 0
	}
	takers := limit.Claims.Takers()
	if result.Outcome == quota.Unsure {
		c.Unchecked(limit.Rule, fmt.Sprintf("whether the plan goes over %s hangs on what is not known before the apply", limit.Name),
			"give the HCL with --config-dir, or make more room", takers...)
		return nil, 0
	}
	if question.Used = 0; slices.ContainsFunc(takers, (*Instance).StateInDoubt) && quota.Judge(c.Graph, question).Outcome <= quota.Unsure {
		c.Unchecked(limit.Rule, fmt.Sprintf("the plan goes over %s only if what is in use now is not its own", limit.Name), StateCure, takers...)
		return nil, 0
	}
	finding = limit.finding(result, takers)
	c.Report(finding)
	return finding, result.Peak
}

func (l Limit) finding(result quota.Result, takers []*Instance) *Finding {
	finding := &Finding{About: takers, Stage: l.Stage, Cause: Order, Finding: report.Finding{
		Rule: l.Rule, Severity: report.SeverityFail, Error: l.Error, Fix: l.Fix,
		Failing: result.Failing, FailingMax: result.FailingMax,
	}}
	if !result.Proved && result.Outcome == quota.Over {
		finding.Basis, finding.OrdersTried, finding.OrdersFailed = report.Replayed, 2, 2
	}
	sum := fmt.Sprintf("%s in use + %s wanted", l.amount(l.Used), l.amount(result.Takes))
	if result.Frees > 0 {
		sum += " - " + l.amount(result.Frees) + " freed"
		if slices.ContainsFunc(l.Claims, func(c Claim) bool { return c.Maybe && c.Amount < 0 }) {
			sum += " at the most"
		}
	}
	finding.Evidence = []string{fmt.Sprintf("%s = %s, and the limit is %s.", sum, l.amount(result.End), l.amount(l.Max))}
	switch {
	case result.End > l.Max:
		finding.Cause = Shortage
		finding.Summary = fmt.Sprintf("the plan goes over %s by %s", l.Name, l.amount(result.End-l.Max))
	case result.Outcome == quota.Over:
		finding.Summary = fmt.Sprintf("the plan goes over %s before it frees anything", l.Name)
		finding.Evidence = append(finding.Evidence, fmt.Sprintf(
			"New objects are made before the old ones go, so use peaks at up to %s.", l.amount(result.Peak)))
	default:
		finding.Severity = report.SeverityRisk
		finding.Summary = fmt.Sprintf("the plan goes over %s if its creates outrun its destroys", l.Name)
		finding.Evidence = append(finding.Evidence, fmt.Sprintf(
			"Nothing orders the destroys before the creates, so use may peak at %s.", l.amount(result.Peak)))
	}
	finding.Summary = cmp.Or(l.Summary, finding.Summary)
	return finding
}

func (l Limit) amount(n int64) string { return Amount(n, l.Unit) }
