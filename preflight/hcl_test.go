package preflight_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

// hcl loads the scenario's folder, with the variables and state that its plan had.
func (s scenario) hcl(t testing.TB) *plan.Plan {
	t.Helper()
	var options plan.Options
	if name := filepath.Join(s.dir, "after.tfvars"); isFile(name) {
		options.Variables = []plan.Variable{{File: name}}
	}
	if name := filepath.Join(s.dir, "replay", "terraform.tfstate"); isFile(name) {
		options.StateFile = name
	}
	p, err := plan.Load(s.dir, options)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func isFile(name string) bool {
	_, err := os.Stat(name)
	return err == nil
}

func TestScenariosFromHCL(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) { s.grade(t, check(t, s.snapshot(t, "admin"), s.hcl(t)), false) })
}

func TestScenariosFromPlanAndHCL(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario) {
		result := check(t, s.snapshot(t, "admin"), s.plan(t))
		s.grade(t, result, false)
		for _, finding := range result.Findings {
			if len(finding.Addresses) > 0 && finding.Source == nil {
				t.Errorf("%s has no source", finding.Summary)
			}
		}
	})
}

func TestAStateWhoseServersAreGoneCannotPass(t *testing.T) {
	s := readScenario(t, "scale-out-fits")
	snapshot := s.snapshot(t, "admin")
	snapshot.OpenStack[0].Servers.Data = snapshot.OpenStack[0].Servers.Data[1:]
	if result := check(t, snapshot, s.hcl(t)); result.Verdict != report.Incomplete || result.Unchecked[0].Rule != "plan-incomplete" {
		t.Errorf("got %s with %+v", result.Verdict, result.Unchecked)
	}
}
