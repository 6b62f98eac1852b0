package aws_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/aws"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/internal/ruletest"
	"github.com/tffit/tffit/preflight/report"
)

// An scenario is a folder of the AWS lab, with its model-labelled truth.
type scenario struct {
	dir        string
	Verdict    report.Verdict
	Rule       string
	AlsoAccept []report.Verdict `json:"also_accept"`
}

func eachScenario(t *testing.T, test func(*testing.T, scenario, *cloud.Snapshot)) {
	dirs, err := filepath.Glob(lab + "/scenarios/*")
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no scenarios: %v", err)
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			s := scenario{dir: dir}
			if err := json.Unmarshal(ruletest.ReadFile(t, dir, "truth.json"), &s); err != nil {
				t.Fatal(err)
			}
			test(t, s, snapshotIn(t, dir))
		})
	}
}

func (s scenario) grade(t *testing.T, result *report.Report) {
	t.Helper()
	verdict := s.Verdict
	if slices.Contains(s.AlsoAccept, result.Verdict) {
		verdict = result.Verdict
	}
	ruletest.Expect(t, result, strings.TrimSpace(string(verdict)+" "+s.Rule), "")
}

func TestScenariosWithoutEachSection(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario, snapshot *cloud.Snapshot) {
		ruletest.WithoutEachSection(t, snapshot, load(t, filepath.Join(s.dir, "plan.json")))
	})
}

func TestEveryTypeOfTheProviderHasARow(t *testing.T) {
	ruletest.EveryTypeHasARow(t, "testdata/resource_types.txt", aws.Cloud.Role)
}

func snapshotIn(t *testing.T, dir string) *cloud.Snapshot {
	return ruletest.ReadSnapshot(t, dir, "snapshot.json")
}

func load(t *testing.T, path string) *plan.Plan {
	return ruletest.Load(path, plan.Options{FindConfig: true})(t)
}

func TestScenarios(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario, snapshot *cloud.Snapshot) {
		p := load(t, filepath.Join(s.dir, "plan.json"))
		s.grade(t, ruletest.Judge(t, snapshot, p))
		if blind := ruletest.Judge(t, &cloud.Snapshot{}, p); blind.Verdict != report.Incomplete && blind.Verdict != s.Verdict || blind.Verdict == report.Pass {
			t.Errorf("without a snapshot the verdict is %s", blind.Verdict)
		}
	})
}

func TestScenariosFromHCL(t *testing.T) {
	eachScenario(t, func(t *testing.T, s scenario, snapshot *cloud.Snapshot) {
		var recorded struct {
			Variables struct {
				IDs struct{ Value json.RawMessage }
			}
			Imports json.RawMessage `json:"prior_state"`
		}
		if err := json.Unmarshal(ruletest.ReadFile(t, s.dir, "plan.json"), &recorded); err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(recorded.Imports, []byte("resources")) {
			t.Skip("the lab keeps no state file")
		}
		s.grade(t, ruletest.Judge(t, snapshot, folder(t, map[string][]byte{
			"main.tf": ruletest.ReadFile(t, s.dir, "main.tf"), "provider.tf": ruletest.ReadFile(t, lab, "provider.tf"),
			"terraform.tfvars.json": []byte(`{"ids": ` + string(recorded.Variables.IDs.Value) + "}"),
		})))
	})
}

func TestAPlanSpansAWSAndOpenStack(t *testing.T) {
	dir, other := lab+"/scenarios/volume-in-use-fail", openstacktest.ReadScenario(t, "quota-create-first-short")
	p, snapshot := other.Plan(t), other.Snapshot(t, "admin")
	p.Changes, snapshot.AWS = append(load(t, dir+"/plan.json").Changes, p.Changes...), snapshotIn(t, dir).AWS
	result := ruletest.Judge(t, snapshot, p)
	if got := ruletest.Outcome(result); got != "fail quota-exceeded:1 volume-not-available:1" || len(result.Targets) != 2 {
		t.Errorf("got %q on %v", got, result.Targets)
	}
}
