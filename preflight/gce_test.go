package preflight_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/report"
)

func TestGCELab(t *testing.T) {
	dirs, _ := filepath.Glob(filepath.Join(gceLab, "scenarios", "*"))
	if len(dirs) == 0 {
		t.Fatal("no scenarios")
	}
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) { gradeGCE(t, dir, filepath.Join(dir, "plan.json")) })
		t.Run(filepath.Base(dir)+" from HCL", func(t *testing.T) {
			folder := t.TempDir()
			text := slices.Concat(readFile(t, gceLab, "provider.tf"), readFile(t, dir, "main.tf"))
			if err := os.WriteFile(filepath.Join(folder, "main.tf"), text, 0o600); err != nil {
				t.Fatal(err)
			}
			gradeGCE(t, dir, folder)
		})
	}
}

func gradeGCE(t *testing.T, dir, input string) {
	var truth struct {
		Verdict report.Verdict
		Rule    string
	}
	if err := json.Unmarshal(readFile(t, dir, "truth.json"), &truth); err != nil {
		t.Fatal(err)
	}
	// As the command does, this finds a main.tf that lacks the plan's provider block.
	p, err := plan.Load(input, plan.Options{FindConfig: true})
	if err != nil {
		t.Fatal(err)
	}
	snapshot, _ := loadGCEWorld(t, filepath.Join(dir, "state.json")).gather(t, p)
	result := check(t, snapshot, p)
	if result.Verdict != truth.Verdict || len(result.Unchecked) > 0 ||
		slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule != truth.Rule }) {
		t.Errorf("want %+v, got %s: %+v %+v", truth, result.Verdict, result.Findings, result.Unchecked)
	}
}

func TestGCEIsNotAskedInVain(t *testing.T) {
	p := &plan.Plan{Changes: []*plan.Change{
		google("compute_disk.old", `"name": "old", "size": 10`, ""),
		google("compute_instance.a", gceOldVMText("a", ""), gceVMText("a", `, "labels": {"new": "label"}`)),
		google("sql_database_instance.db", "", `"name": "db"`), google("storage_bucket.b", "", `"name": "b"`),
	}}
	snapshot, requests := gceWorld{}.gather(t, p)
	if verdict := check(t, snapshot, p).Verdict; requests != 0 || len(snapshot.GCE) != 0 || verdict != report.Pass {
		t.Errorf("%d requests, %d logins, verdict %s", requests, len(snapshot.GCE), verdict)
	}
}

func TestGCEBesideOpenStack(t *testing.T) {
	p := &plan.Plan{Name: "test", Changes: append(gceVMs(13, ""), openstacktest.Nodes(5)...)}
	snapshot, _ := loadGCEWorld(t).gather(t, p)
	snapshot.OpenStack = []*cloud.OpenStack{openstacktest.Cloud()}
	if result := check(t, snapshot, p); len(result.Targets) != 2 || len(result.Findings) != 2 {
		t.Errorf("want a finding on each cloud, got %+v", result)
	}
	if result := check(t, &cloud.Snapshot{}, &plan.Plan{Changes: gceVMs(1, "")}); result.Verdict != report.Incomplete {
		t.Errorf("a snapshot without Compute Engine gave %s", result.Verdict)
	}
}
