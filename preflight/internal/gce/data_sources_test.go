package gce

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

func dataSource(kind string, arguments map[string]any) *plan.Change {
	return &plan.Change{
		Address: plan.Address{Data: true, Type: "google_compute_" + kind, Name: "x"}, Action: plan.Read,
		After: plan.ValueOf(arguments), Block: &plan.Block{Provider: &plan.Provider{Name: "google"}},
	}
}

func regionsWith(zones map[string][]string) map[string]cloud.Section[*cloud.GCEScope] {
	scopes := map[string]cloud.Section[*cloud.GCEScope]{}
	for region, names := range zones {
		scopes["projects/p/regions/"+region] = cloud.Known(&cloud.GCEScope{Zones: names})
	}
	return scopes
}

func TestAnswer(t *testing.T) {
	const zone = "projects/p/zones/us-east1-b"
	snapshot := &cloud.Snapshot{GCE: []*cloud.GCE{{
		Selector: cloud.GCESelector{Provider: "google"}, Project: "p", Zone: "us-east1-b",
		Disks: map[string]cloud.Section[*cloud.GCEDisk]{zone + "/disks/d": cloud.Known(&cloud.GCEDisk{SizeGB: 20}),
			zone + "/disks/none": {Status: cloud.Read}},
		Instances: map[string]cloud.Section[*cloud.GCEInstance]{zone + "/instances/i": cloud.Known(&cloud.GCEInstance{MachineType: "e2-small"})},
		Images: map[string]cloud.Section[*cloud.GCEImage]{
			"projects/os/global/images/family/f": cloud.Known(&cloud.GCEImage{Path: "projects/os/global/images/f-v2"}),
		},
		Scopes: regionsWith(map[string][]string{"us-east1": {"us-east1-b", "us-east1-c", "us-east1-d"},
			"us-east4": {"us-east4-a", "us-east4-b"}}),
		Zones: map[string]cloud.Section[map[string]string]{
			"p": cloud.Known(map[string]string{"us-east1-c": "UP", "us-east1-b": "UP", "us-east1-d": "DOWN",
				"us-east4-a": "UP"}),
		},
	}}}
	for _, test := range []struct {
		kind      string
		arguments map[string]any
		attribute string
		want      any
	}{
		{"disk", map[string]any{"name": "d"}, "id", zone + "/disks/d"},
		{"disk", map[string]any{"name": "d"}, "size", 20.0},
		{"disk", map[string]any{"name": "none"}, "id", nil},
		{"disk", map[string]any{"name": "d", "zone": "us-east1-c"}, "id", nil},
		{"instance", map[string]any{"self_link": selfLink(zone + "/instances/i")}, "machine_type", "e2-small"},
		{"image", map[string]any{"family": "f", "project": "os"}, "name", "f-v2"},
		{"zones", map[string]any{"status": "UP"}, "names", []any{"us-east1-b", "us-east1-c"}},
		{"zones", map[string]any{"region": "us-east4"}, "names", nil},
		{"network", map[string]any{"name": "d"}, "id", nil},
	} {
		got, settled := answer(snapshot, dataSource(test.kind, test.arguments))
		if settled != (test.want != nil) || !cmp.Equal(got[test.attribute], test.want) {
			t.Errorf("%s %v: got %v", test.kind, test.arguments, got)
		}
	}
}

func questionsOf(p *plan.Plan, known *cloud.Snapshot) cloud.Query {
	c := rule.NewCheck(apply.New([]*plan.Plan{p}, apply.Phase{}), known, rule.VerdictOnly)
	check(c)
	return c.Query
}

func TestDataSourcesAreAskedOnlyForConsumers(t *testing.T) {
	for gapIn, want := range map[string][]string{instanceType: {"p"}, "google_storage_bucket": nil} {
		p := &plan.Plan{
			Changes: []*plan.Change{dataSource("zones", map[string]any{"project": "p", "region": "us-east1"})},
			Gaps:    []plan.Gap{{Address: plan.Address{Type: gapIn, Name: "x"}}},
		}
		query := questionsOf(p, &cloud.Snapshot{})
		if len(query.GCE) != len(want) || len(want) > 0 && !slices.Equal(query.GCE[0].Zones, want) {
			t.Errorf("with a gap in %s, asked %+v", gapIn, query.GCE)
		}
	}
}

func TestHCLThatHangsOnDataSources(t *testing.T) {
	folder := t.TempDir()
	const text = `
provider "google" {
  project = "p"
  region  = "us-east1"
}
data "google_compute_zones" "all" {}
resource "google_compute_disk" "d" {
  count = length(data.google_compute_zones.all.names)
  name  = "d"
  size  = 10
  zone  = data.google_compute_zones.all.names[count.index]
}`
	if err := os.WriteFile(filepath.Join(folder, "main.tf"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	p, err := plan.Load(folder, plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	snapshot := &cloud.Snapshot{}
	ask := func() cloud.GCEQuery {
		query := questionsOf(p, snapshot)
		if len(query.GCE) != 1 {
			t.Fatalf("asked %+v", query.GCE)
		}
		return query.GCE[0]
	}
	first := ask()
	snapshot.GCE = []*cloud.GCE{{Selector: first.Selector, Zones: map[string]cloud.Section[map[string]string]{
		strings.Join(first.Zones, " "): cloud.Known(map[string]string{"us-east1-b": "UP", "us-east1-c": "UP"}),
	}, Scopes: regionsWith(map[string][]string{"us-east1": {"us-east1-b", "us-east1-c"}})}}
	if p, err = p.Resolve(func(read *plan.Change) (map[string]any,
		bool) {
		return answer(snapshot, read)
	}); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"projects/p/zones/us-east1-b/disks/d", "projects/p/zones/us-east1-c/disks/d"},
		ask().Disks); diff != "" {
		t.Error(diff)
	}
}
