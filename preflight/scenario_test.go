package preflight_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// A scenario is a folder of the OpenStack lab, with what real applies did.
type scenario struct {
	dir            string
	orderDependent bool
	Verdict        report.Verdict
	Failing        map[string]struct{ Min, Max int }
}

const scenariosDir = "../testdata/lab/openstack/scenarios"

func readScenario(t testing.TB, name string) scenario {
	t.Helper()
	s := scenario{dir: filepath.Join(scenariosDir, name)}
	if err := json.Unmarshal(readFile(t, s.dir, "truth.json"), &s); err != nil {
		t.Fatal(err)
	}
	s.orderDependent = strings.Contains(string(readFile(t, s.dir, "cloud.yaml")), "\norder_dependent: true")
	return s
}

func eachScenario(t *testing.T, test func(t *testing.T, s scenario)) {
	entries, err := os.ReadDir(scenariosDir)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { test(t, readScenario(t, entry.Name())) })
	}
}

func readFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func (s scenario) plan(t testing.TB) *plan.Plan {
	t.Helper()
	p, err := plan.Load(filepath.Join(s.dir, "replay", "plan.json"), plan.Options{ConfigDir: s.dir})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// snapshot returns what "admin" or "member" read when the plan was made.
func (s scenario) snapshot(t testing.TB, identity string) *cloud.Snapshot {
	t.Helper()
	snapshot, err := cloud.Decode(strings.NewReader(string(readFile(t, s.dir, "replay", identity+".json"))))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}

func check(t testing.TB, snapshot *cloud.Snapshot, plans ...*plan.Plan) *report.Report {
	t.Helper()
	result, err := preflight.Check(plans, snapshot, preflight.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// grade fails the test unless the lab's judge would call the report right.
func (s scenario) grade(t *testing.T, result *report.Report, member bool) {
	t.Helper()
	said := result.Verdict
	hidden := member && s.Verdict != report.Fail
	for rule := range s.Failing {
		hidden = hidden || member && slices.Contains([]string{"no-valid-host", "no-valid-backend", "address-exhausted"}, rule)
	}
	right := said == s.Verdict || said == report.Risk && s.orderDependent ||
		hidden && (said == report.Incomplete || said == report.Risk && s.Verdict == report.Fail)
	if !right {
		t.Fatalf("said %s (%s; unchecked: %+v), but the applies gave %s", said, result.Summary, result.Unchecked, s.Verdict)
	}
	if said != report.Fail {
		return
	}
	// Findings about the same resources describe the same losses.
	losses, predicted := map[[2]string]int{}, map[string]int{}
	for _, finding := range result.Findings {
		key := [2]string{finding.Rule, strings.Join(finding.Addresses, " ")}
		if finding.Severity == report.SeverityFail && finding.Failing > losses[key] {
			predicted[finding.Rule] += finding.Failing - losses[key]
			losses[key] = finding.Failing
		}
	}
	named := false
	for rule, span := range s.Failing {
		if named = named || predicted[rule] > 0; predicted[rule] < span.Min || predicted[rule] > span.Max {
			t.Errorf("%d fail by %s, but the applies lost %d to %d", predicted[rule], rule, span.Min, span.Max)
		}
	}
	if !named {
		t.Errorf("predicted %v, but the applies failed by %v", predicted, s.Failing)
	}
}

func TestScenariosAsAdmin(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) { s.grade(t, check(t, s.snapshot(t, "admin"), s.plan(t)), false) })
}

func TestScenariosAsMember(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) { s.grade(t, check(t, s.snapshot(t, "member"), s.plan(t)), true) })
}

// Where the order decides how many servers are lost, the headline must not name only the fewest.
func TestTheHeadlineSpansWhatRealAppliesLost(t *testing.T) {
	for _, name := range []string{"mixed-losses-two-hosts", "mixed-losses-three-hosts"} {
		s := readScenario(t, name)
		summary, lost := check(t, s.snapshot(t, "admin"), s.plan(t)).Summary, s.Failing["no-valid-host"]
		var fewest, most int
		if _, err := fmt.Sscanf(summary, "%d to %d of", &fewest, &most); err != nil || lost.Min < fewest || lost.Max > most {
			t.Errorf("%s: said %q, but the applies lost %d to %d", name, summary, lost.Min, lost.Max)
		}
	}
}
