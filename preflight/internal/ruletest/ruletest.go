// Package ruletest is the harness for the tests of every cloud's rules. It goes
// through the front door, so a test that uses it is in package NAME_test.
package ruletest

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// A Harness runs cases on one kind of cloud. C is a made-up cloud of that kind.
type Harness[C any] struct {
	// New returns a fresh cloud that has room.
	New func(t *testing.T) C
	// Read returns a snapshot of the cloud. It should go through preflight.Gather,
	// with a source that gives only what is asked for, so that a question which no
	// look-up recorded shows as a gap.
	Read func(t *testing.T, made C, p *plan.Plan) *cloud.Snapshot
}

// A Case is an input, a cloud, and what the report must say.
type Case[C any] struct {
	Name  string
	Input Input
	// Cloud, if not nil, changes the fresh cloud.
	Cloud func(C)
	// Want is the verdict alone, or all that Outcome writes, with or without its counts.
	Want string
	// Says, if not empty, is a part of one of the report's texts.
	Says string
}

// Run runs each case as a subtest.
func (h Harness[C]) Run(t *testing.T, cases []Case[C]) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			t.Helper()
			Expect(t, h.Check(t, c.Input, c.Cloud), c.Want, c.Says)
		})
	}
}

// Check returns the report on one input. Change may be nil.
func (h Harness[C]) Check(t *testing.T, input Input, change func(C)) *report.Report {
	t.Helper()
	made := h.New(t)
	if change != nil {
		change(made)
	}
	p := input(t)
	return Check(t, h.Read(t, made, p), preflight.Options{}, p)
}

// All returns a change of the cloud that makes each of these in turn.
func All[C any](changes ...func(C)) func(C) {
	return func(made C) {
		for _, change := range changes {
			change(made)
		}
	}
}

// Check is preflight.Check, and ends the test on an error.
func Check(t testing.TB, snapshot *cloud.Snapshot, options preflight.Options, plans ...*plan.Plan) *report.Report {
	t.Helper()
	result, err := preflight.Check(plans, snapshot, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// Judge is Check with the default options.
func Judge(t testing.TB, snapshot *cloud.Snapshot, plans ...*plan.Plan) *report.Report {
	t.Helper()
	return Check(t, snapshot, preflight.Options{}, plans...)
}

// Outcome writes the verdict, each finding's rule with the instances that fail, and
// each rule that has a gap, as in "fail no-valid-host:2 quota-exceeded?".
func Outcome(result *report.Report) string {
	words := []string{string(result.Verdict)}
	for _, finding := range result.Findings {
		words = append(words, fmt.Sprintf("%s:%d", finding.Rule, finding.Failing))
	}
	for _, gap := range result.Unchecked {
		words = append(words, gap.Rule+"?")
	}
	return strings.Join(slices.Compact(words), " ")
}

var counts = regexp.MustCompile(`:\d+`)

// Expect fails the test unless the report is as a Case's Want and Says describe it.
func Expect(t testing.TB, result *report.Report, want, says string) {
	t.Helper()
	brief := *result
	brief.Demand = nil
	document, err := json.Marshal(brief)
	if err != nil {
		t.Fatal(err)
	}
	quoted, err := json.Marshal(says)
	if err != nil {
		t.Fatal(err)
	}
	got := Outcome(result)
	withoutCounts := strings.Join(slices.Compact(strings.Fields(counts.ReplaceAllString(got, ""))), " ")
	if !slices.Contains([]string{got, withoutCounts, string(result.Verdict)}, want) {
		t.Errorf("got %q, want %q\n%s", got, want, document)
	} else if !strings.Contains(string(document), string(quoted[1:len(quoted)-1])) {
		t.Errorf("the report does not say %q\n%s", says, document)
	}
}
