package preflight_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/report"
)

func TestAcceptance(t *testing.T) {
	const worker = "openstack_compute_instance_v2.worker"
	ignoring := func(rule string, addresses ...string) (options preflight.Options) {
		for _, address := range addresses {
			options.Ignore = append(options.Ignore, preflight.Ignore{Rule: rule, Address: address})
		}
		return options
	}
	allowing := func(rules ...string) preflight.Options { return preflight.Options{AllowUnchecked: rules} }
	stale := allowing("stale-snapshot")
	stale.MaxAge, stale.Now = time.Hour, time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	for name, test := range map[string]struct {
		scenario, identity string
		options            preflight.Options
		want               report.Verdict
	}{
		"whole rule":           {"cluster-short", "admin", ignoring("no-valid-host", ""), report.Pass},
		"resource":             {"cluster-short", "admin", ignoring("no-valid-host", worker), report.Pass},
		"one instance of many": {"cluster-short", "admin", ignoring("no-valid-host", worker+"[1]"), report.Fail},
		"start of a name":      {"cluster-short", "admin", ignoring("no-valid-host", strings.TrimSuffix(worker, "er")), report.Fail},
		"another rule":         {"cluster-short", "admin", ignoring("quota-exceeded", ""), report.Fail},
		"risk":                 {"anti-affinity-4-on-4", "admin", preflight.Options{AllowRisk: true}, report.Pass},
		"a fail is no risk":    {"cluster-short", "admin", preflight.Options{AllowRisk: true}, report.Fail},
		"a finding is no gap":  {"cluster-short", "admin", allowing("no-valid-host"), report.Fail},
		"a gap is no finding":  {"zone-short", "member", ignoring("no-valid-host", ""), report.Incomplete},
		"some gaps":            {"cluster-short", "member", allowing("no-valid-host"), report.Incomplete},
		"all gaps":             {"cluster-short", "member", allowing("no-valid-host", "no-valid-backend", "address-exhausted"), report.Pass},
		"old snapshot":         {"cluster-fits", "admin", stale, report.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			s := openstacktest.ReadScenario(t, test.scenario)
			result, err := preflight.Check([]*plan.Plan{s.Plan(t)}, s.Snapshot(t, test.identity), test.options)
			if err != nil {
				t.Fatal(err)
			}
			if result.Verdict != test.want {
				t.Fatalf("got %s, want %s: %+v %+v", result.Verdict, test.want, result.Findings, result.Unchecked)
			}
			marked := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Accepted }) ||
				slices.ContainsFunc(result.Unchecked, func(u report.Unchecked) bool { return u.Accepted })
			if test.want == report.Pass && (!marked || len(result.Suggestions) > 0) {
				t.Errorf("want what was accepted kept, and no advice on it: %+v", result)
			}
		})
	}
}

func TestIgnoringAMisspeltRuleIsAnError(t *testing.T) {
	_, err := preflight.Check(nil, nil, preflight.Options{Ignore: []preflight.Ignore{{Rule: "no-vaild-host"}}})
	if err == nil || !strings.Contains(err.Error(), "did you mean no-valid-host?") {
		t.Errorf("got %v", err)
	}
}

func TestIgnoreComment(t *testing.T) {
	s := openstacktest.ReadScenario(t, "cluster-short")
	commented := func(rule string) (*report.Report, error) {
		p := s.Plan(t)
		for _, change := range p.Changes {
			if change.Address.Name == "worker" {
				change.Block.Ignores = []plan.Ignore{{Rule: rule, Reason: "hosts arrive on Monday"}}
			}
		}
		return preflight.Check([]*plan.Plan{p}, s.Snapshot(t, "admin"), preflight.Options{})
	}
	result, err := commented("no-valid-host")
	if err != nil || result.Verdict != report.Pass || !slices.Contains(result.Findings[0].Evidence, "Accepted by a comment: hosts arrive on Monday") {
		t.Errorf("got %+v, %v", result, err)
	}
	if _, err := commented("no-valid-hots"); err == nil || !strings.Contains(err.Error(), "worker: unknown rule") {
		t.Errorf("got %v", err)
	}
}
