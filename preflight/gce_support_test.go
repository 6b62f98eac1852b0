package preflight_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/gce"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

const (
	gceLab     = "../testdata/lab/gce"
	gceProject = "projects/lab-project"
	gceZone    = gceProject + "/zones/us-central1-a"
	gceRegion  = gceProject + "/regions/us-central1"
)

// A gceWorld maps paths to resources of the Compute API, or to a status to refuse with.
type gceWorld map[string]any

func loadGCEWorld(t *testing.T, files ...string) gceWorld {
	world := gceWorld{}
	for _, file := range append([]string{filepath.Join(gceLab, "project.json")}, files...) {
		var resources []map[string]any
		if err := json.Unmarshal(readFile(t, file), &resources); err != nil {
			t.Fatal(err)
		}
		for _, resource := range resources {
			_, path, _ := strings.Cut(resource["selfLink"].(string), "/compute/v1/")
			world[path] = resource
		}
	}
	return world
}

func useGCE(t *testing.T, address string) {
	setOnly(t, map[string]string{
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT": address + "/compute/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN": "test-token",
		"GOOGLE_PROJECT": "lab-project", "GOOGLE_ZONE": "us-central1-a",
	}, "GOOGLE_", "GCLOUD_", "CLOUDSDK_")
}

// gather reads the world through the real source, and returns the saved snapshot.
func (w gceWorld) gather(t *testing.T, p *plan.Plan) (snapshot *cloud.Snapshot, requests int64) {
	var count atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		count.Add(1)
		body := w[strings.TrimPrefix(request.URL.Path, "/compute/v1/")]
		if body == nil {
			body = http.StatusNotFound
		}
		if status, refused := body.(int); refused {
			reply.WriteHeader(status)
			body = map[string]any{"error": map[string]int{"code": status}}
		}
		_ = json.NewEncoder(reply).Encode(body)
	}))
	defer server.Close()
	useGCE(t, server.URL)
	live, err := preflight.Gather(t.Context(), []*plan.Plan{p}, &gce.Source{})
	if err != nil {
		t.Fatal(err)
	}
	var saved strings.Builder
	if err := live.Encode(&saved); err != nil || strings.Contains(saved.String(), "test-token") {
		t.Fatalf("saved %s: %v", saved.String(), err)
	}
	if snapshot, err = cloud.Decode(strings.NewReader(saved.String())); err != nil {
		t.Fatal(err)
	}
	return snapshot, count.Load()
}

// google returns a change as HCL gives it, with no defaults filled in. An empty
// before makes it a create, and an empty after a delete.
func google(resource, before, after string) *plan.Change {
	kind, name, _ := strings.Cut(resource, ".")
	change := &plan.Change{
		Address: plan.Address{Type: "google_" + kind, Name: name}, Action: plan.Update,
		Block: &plan.Block{Provider: &plan.Provider{Name: "google"}, File: "main.tf", Line: 1},
	}
	if before == "" {
		change.Action = plan.Create
	} else {
		change.Before = attributes("{" + before + "}")
	}
	if after == "" {
		change.Action = plan.Delete
	} else {
		change.After = attributes("{" + after + "}")
	}
	return change
}

func gceVMText(name, more string) string {
	return fmt.Sprintf(`"name": %q, "machine_type": "n1-standard-2", "boot_disk": [{"initialize_params": [{"image": "base"}]}]%s`, name, more)
}

func gceVM(name, more string) *plan.Change {
	return google("compute_instance."+name, "", gceVMText(name, more))
}

func gceOldVMText(name, more string) string {
	return gceVMText(name, fmt.Sprintf(`, "current_status": "RUNNING", "boot_disk": [{"auto_delete": true, "source": "%s/disks/%s",
		"initialize_params": [{"size": 10, "type": "pd-standard"}]}]%s`, gceZone, name, more))
}

func gceUsing(disk, mode string) string {
	return fmt.Sprintf(`, "attached_disk": [{"source": %q, "mode": %q}]`, disk, mode)
}

func gceVMs(n int, more string) (changes []*plan.Change) {
	for i := range n {
		changes = append(changes, gceVM(fmt.Sprint("vm", i), more))
	}
	return changes
}

func gceDisk(name, more string) *plan.Change {
	return google("compute_disk."+name, "", fmt.Sprintf(`"name": %q, "size": 10%s`, name, more))
}

func gceAttach(disk, instance, more string) *plan.Change {
	return google("compute_attached_disk."+instance, "", fmt.Sprintf(`"disk": %q, "instance": %q%s`, disk, instance, more))
}

func gceGroupText(size int) string {
	return fmt.Sprintf(`"name": "g", "base_instance_name": "g", "target_size": %d, "version": [{"instance_template": "t"}]`, size)
}

func gceAfter(first string, changes ...*plan.Change) []*plan.Change {
	for _, change := range changes[1:] {
		change.Block.DependsOn = []plan.Dependency{{Block: "google_" + first}}
	}
	return changes
}

func gceReplaced(change *plan.Change, createFirst bool) *plan.Change {
	change.Action, change.CreateFirst = plan.Replace, createFirst
	return change
}

type gceEdit func(gceWorld)

func gceHas(path, fields string) gceEdit {
	return func(w gceWorld) {
		resource, _ := w[path].(map[string]any)
		if resource == nil {
			resource = map[string]any{"name": filepath.Base(path)}
		}
		if err := json.Unmarshal([]byte("{"+fields+"}"), &resource); err != nil {
			panic(err)
		}
		w[path] = resource
	}
}

func gceHasDisk(name, kind, more string) gceEdit {
	return gceHas(gceZone+"/disks/"+name, fmt.Sprintf(`"status": "READY", "sizeGb": "10", "type": %q%s`, kind, more))
}

// gceHasVM adds an instance with its boot disk, and with the disk "data" if mode is set.
func gceHasVM(name, mode string) gceEdit {
	return func(w gceWorld) {
		users := fmt.Sprintf(`"users": ["%s/instances/%s"]`, gceZone, name)
		disks := fmt.Sprintf(`{"source": "%s/disks/%s", "deviceName": "persistent-disk-0"}`, gceZone, name)
		if gceHasDisk(name, "pd-standard", ", "+users)(w); mode != "" {
			disks += fmt.Sprintf(`, {"source": "%s/disks/data", "mode": %q, "deviceName": "data"}`, gceZone, mode)
			gceHasDisk("data", "pd-balanced", ", "+users)(w)
		}
		gceHas(gceZone+"/instances/"+name, `"machineType": "n1-standard-2", "disks": [`+disks+"]")(w)
	}
}

func gceQuota(scope, metric string, limit, used int) gceEdit {
	return func(w gceWorld) {
		resource := w[scope].(map[string]any)
		resource["quotas"] = append(resource["quotas"].([]any), map[string]any{"metric": metric, "limit": limit, "usage": used})
	}
}

func gceDenied(path string) gceEdit { return func(w gceWorld) { w[path] = http.StatusForbidden } }

func gceTemplate(disk string) gceEdit {
	return gceHas(gceProject+"/global/instanceTemplates/t", `"properties": {"machineType": "n1-standard-2", "disks": [
		{"boot": true, "autoDelete": true, "initializeParams": {"diskSizeGb": "10"}}`+disk+`]}`)
}

type gceCase struct {
	name    string
	changes []*plan.Change
	edits   []gceEdit
	want    report.Verdict
	// says is a part of the report's JSON.
	says string
}

func runGCECases(t *testing.T, cases []gceCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			world := loadGCEWorld(t)
			for _, edit := range test.edits {
				edit(world)
			}
			p := &plan.Plan{Name: "test", Changes: slices.SortedFunc(slices.Values(test.changes), func(a, b *plan.Change) int {
				return a.Address.Compare(b.Address)
			})}
			snapshot, _ := world.gather(t, p)
			result := check(t, snapshot, p)
			result.Demand = nil
			text, _ := json.Marshal(result)
			if result.Verdict != test.want || !strings.Contains(string(text), test.says) {
				t.Errorf("want %s with %q, got %s", test.want, test.says, text)
			}
		})
	}
}
