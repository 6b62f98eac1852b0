package gce_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/preflight/internal/gce"
	"github.com/tffit/tffit/preflight/internal/ruletest"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/report"
)

func eachScenario(t *testing.T, test func(t *testing.T, dir string)) {
	ruletest.EachFolder(t, filepath.Join(lab, "scenarios"), test)
}

// planOf finds, as the command does, a main.tf that lacks the plan's provider block.
func planOf(t *testing.T, dir string) *plan.Plan {
	return ruletest.Load(filepath.Join(dir, "plan.json"), plan.Options{FindConfig: true})(t)
}

func snapshotFor(t *testing.T, dir string, p *plan.Plan) *cloud.Snapshot {
	return harness.Read(t, loadWorld(t, filepath.Join(dir, "state.json")), p)
}

func TestScenarios(t *testing.T) {
	eachScenario(t, func(t *testing.T, dir string) { grade(t, dir, planOf(t, dir)) })
}

func TestScenariosFromHCL(t *testing.T) {
	eachScenario(t, func(t *testing.T, dir string) {
		text := slices.Concat(ruletest.ReadFile(t, lab, "provider.tf"), ruletest.ReadFile(t, dir, "main.tf"))
		grade(t, dir, ruletest.HCL(string(text))(t))
	})
}

func TestScenariosWithoutEachSection(t *testing.T) {
	eachScenario(t, func(t *testing.T, dir string) {
		p := planOf(t, dir)
		ruletest.WithoutEachSection(t, snapshotFor(t, dir, p), p)
	})
}

func TestEveryTypeOfTheProvidersHasARow(t *testing.T) {
	ruletest.EveryTypeHasARow(t, "testdata/resource_types.txt", gce.Cloud.Role)
}

func grade(t *testing.T, dir string, p *plan.Plan) {
	t.Helper()
	var truth struct{ Verdict, Rule string }
	if err := json.Unmarshal(ruletest.ReadFile(t, dir, "truth.json"), &truth); err != nil {
		t.Fatal(err)
	}
	result := ruletest.Judge(t, snapshotFor(t, dir, p), p)
	ruletest.Expect(t, result, strings.TrimSpace(truth.Verdict+" "+truth.Rule), "")
}

func TestTheCloudIsNotAskedInVain(t *testing.T) {
	p := &plan.Plan{Changes: []*plan.Change{
		google("compute_disk.old", `"name": "old", "size": 10`, ""),
		google("compute_instance.a", oldVMText("a", ""), vmText("a", `, "labels": {"new": "label"}`)),
		google("sql_database_instance.db", "", `"name": "db"`), google("storage_bucket.b", "", `"name": "b"`),
	}}
	snapshot, requests := world{}.gather(t, p)
	if verdict := ruletest.Judge(t, snapshot,
		p).Verdict; requests != 0 || len(snapshot.GCE) != 0 || verdict != report.Pass {
		t.Errorf("%d requests, %d logins, verdict %s", requests, len(snapshot.GCE), verdict)
	}
}

func TestBesideOpenStack(t *testing.T) {
	p := &plan.Plan{Name: "test", Changes: append(vms(13, ""), openstacktest.Nodes(5)...)}
	snapshot, _ := loadWorld(t).gather(t, p)
	snapshot.OpenStack = []*cloud.OpenStack{openstacktest.Cloud()}
	if result := ruletest.Judge(t, snapshot, p); len(result.Targets) != 2 || len(result.Findings) != 2 {
		t.Errorf("want a finding on each cloud, got %+v", result)
	}
	if result := ruletest.Judge(t, &cloud.Snapshot{},
		&plan.Plan{Changes: vms(1, "")}); result.Verdict != report.Incomplete {
		t.Errorf("a snapshot without Compute Engine gave %s", result.Verdict)
	}
}
