package openstacktest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/ruletest"
	"github.com/tffit/tffit/preflight/report"
)

// A Scenario is a folder of the OpenStack lab, with what real applies did.
type Scenario struct {
	Verdict report.Verdict
	// Failing has, by rule, how many instances the applies lost.
	Failing        map[string]struct{ Min, Max int }
	OrderDependent bool

	dir string
}

var scenarios = ruletest.InRepository("testdata", "lab", "openstack", "scenarios")

// ReadScenario reads the scenario with this name.
func ReadScenario(t testing.TB, name string) Scenario {
	t.Helper()
	s := Scenario{dir: filepath.Join(scenarios, name)}
	if err := json.Unmarshal(ruletest.ReadFile(t, s.dir, "truth.json"), &s); err != nil {
		t.Fatal(err)
	}
	s.OrderDependent = strings.Contains(string(ruletest.ReadFile(t, s.dir, "cloud.yaml")), "\norder_dependent: true")
	return s
}

// EachScenario runs a subtest for each.
func EachScenario(t *testing.T, test func(t *testing.T, s Scenario)) {
	ruletest.EachFolder(t, scenarios, func(t *testing.T, folder string) { test(t, ReadScenario(t, filepath.Base(folder))) })
}

// Plan loads the plan together with its HCL.
func (s Scenario) Plan(t testing.TB) *plan.Plan {
	return ruletest.Load(filepath.Join(s.dir, "replay", "plan.json"), plan.Options{ConfigDir: s.dir})(t)
}

// PlanJSON loads the plan alone.
func (s Scenario) PlanJSON(t testing.TB) *plan.Plan {
	return ruletest.Text(string(ruletest.ReadFile(t, s.dir, "replay", "plan.json")))(t)
}

// HCL loads the folder, with the variables and the state that its plan had.
func (s Scenario) HCL(t testing.TB) *plan.Plan {
	var options plan.Options
	variables := filepath.Join(s.dir, "after.tfvars")
	if _, err := os.Stat(variables); err == nil {
		options.Variables = []plan.Variable{{File: variables}}
	}
	state := filepath.Join(s.dir, "replay", "terraform.tfstate")
	if _, err := os.Stat(state); err == nil {
		options.StateFile = state
	}
	return ruletest.Load(s.dir, options)(t)
}

// Snapshot returns what "admin" or "member" read when the plan was made.
func (s Scenario) Snapshot(t testing.TB, identity string) *cloud.Snapshot {
	return ruletest.ReadSnapshot(t, s.dir, "replay", identity+".json")
}

// SavedSnapshot returns one of those in testdata/snapshots.
func SavedSnapshot(t testing.TB, name string) *cloud.Snapshot {
	return ruletest.ReadSnapshot(t, ruletest.InRepository("testdata", "snapshots", name+".json"))
}
