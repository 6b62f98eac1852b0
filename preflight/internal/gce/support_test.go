package gce_test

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
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

const (
	project = "projects/lab-project"
	zone    = project + "/zones/us-central1-a"
	region  = project + "/regions/us-central1"
)

var lab = ruletest.InRepository("testdata", "lab", "gce")

// A world maps paths to resources of the Compute API, or to a status to refuse with.
type world map[string]any

func loadWorld(t *testing.T, files ...string) world {
	made := world{}
	for _, file := range append([]string{filepath.Join(lab, "project.json")}, files...) {
		var resources []map[string]any
		if err := json.Unmarshal(ruletest.ReadFile(t, file), &resources); err != nil {
			t.Fatal(err)
		}
		for _, resource := range resources {
			_, path, _ := strings.Cut(resource["selfLink"].(string), "/compute/v1/")
			made[path] = resource
		}
	}
	return made
}

func useEndpoint(t *testing.T, address string) {
	ruletest.SetOnly(t, map[string]string{
		"GOOGLE_COMPUTE_CUSTOM_ENDPOINT": address + "/compute/v1/", "GOOGLE_OAUTH_ACCESS_TOKEN": "test-token",
		"GOOGLE_PROJECT": "lab-project", "GOOGLE_ZONE": "us-central1-a",
	}, "GOOGLE_", "GCLOUD_", "CLOUDSDK_")
}

// gather reads the made through the real source, and returns the saved snapshot.
func (w world) gather(t *testing.T, p *plan.Plan) (snapshot *cloud.Snapshot, requests int64) {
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
	useEndpoint(t, server.URL)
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
		change.Before = ruletest.Value("{" + before + "}")
	}
	if after == "" {
		change.Action = plan.Delete
	} else {
		change.After = ruletest.Value("{" + after + "}")
	}
	return change
}

func vmText(name, more string) string {
	return fmt.Sprintf(`"name": %q, "machine_type": "n1-standard-2", "boot_disk": [{"initialize_params": [{"image": "base"}]}]%s`, name, more)
}

func vm(name, more string) *plan.Change {
	return google("compute_instance."+name, "", vmText(name, more))
}

func oldVMText(name, more string) string {
	return vmText(name, fmt.Sprintf(`, "current_status": "RUNNING", "boot_disk": [{"auto_delete": true, "source": "%s/disks/%s",
		"initialize_params": [{"size": 10, "type": "pd-standard"}]}]%s`, zone, name, more))
}

func using(disk, mode string) string {
	return fmt.Sprintf(`, "attached_disk": [{"source": %q, "mode": %q}]`, disk, mode)
}

func vms(n int, more string) (changes []*plan.Change) {
	for i := range n {
		changes = append(changes, vm(fmt.Sprint("vm", i), more))
	}
	return changes
}

func newDisk(name, more string) *plan.Change {
	return google("compute_disk."+name, "", fmt.Sprintf(`"name": %q, "size": 10%s`, name, more))
}

func attach(disk, instance, more string) *plan.Change {
	return google("compute_attached_disk."+instance, "",
		fmt.Sprintf(`"disk": %q, "instance": %q%s`, disk, instance, more))
}

func groupText(size int) string {
	return fmt.Sprintf(`"name": "g", "base_instance_name": "g", "target_size": %d, "version": [{"instance_template": "t"}]`, size)
}

func after(first string, changes ...*plan.Change) []*plan.Change {
	for _, change := range changes[1:] {
		change.Block.DependsOn = []plan.Dependency{{Block: "google_" + first}}
	}
	return changes
}

func replacing(change *plan.Change, createFirst bool) *plan.Change {
	change.Action, change.CreateFirst = plan.Replace, createFirst
	return change
}

type edit = func(world)

func has(path, fields string) edit {
	return func(w world) {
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

func hasDisk(name, kind, more string) edit {
	return has(zone+"/disks/"+name, fmt.Sprintf(`"status": "READY", "sizeGb": "10", "type": %q%s`, kind, more))
}

// hasVM adds an instance with its boot disk, and with the disk "data" if mode is set.
func hasVM(name, mode string) edit {
	return func(w world) {
		users := fmt.Sprintf(`"users": ["%s/instances/%s"]`, zone, name)
		disks := fmt.Sprintf(`{"source": "%s/disks/%s", "deviceName": "persistent-disk-0"}`, zone, name)
		if hasDisk(name, "pd-standard", ", "+users)(w); mode != "" {
			disks += fmt.Sprintf(`, {"source": "%s/disks/data", "mode": %q, "deviceName": "data"}`, zone, mode)
			hasDisk("data", "pd-balanced", ", "+users)(w)
		}
		has(zone+"/instances/"+name, `"machineType": "n1-standard-2", "disks": [`+disks+"]")(w)
	}
}

func hasQuota(scope, metric string, limit, used int) edit {
	return func(w world) {
		resource := w[scope].(map[string]any)
		resource["quotas"] = append(resource["quotas"].([]any),
			map[string]any{"metric": metric, "limit": limit, "usage": used})
	}
}

func denied(path string) edit { return func(w world) { w[path] = http.StatusForbidden } }

func hasTemplate(disk string) edit {
	return has(project+"/global/instanceTemplates/t", `"properties": {"machineType": "n1-standard-2", "disks": [
		{"boot": true, "autoDelete": true, "initializeParams": {"diskSizeGb": "10"}}`+disk+`]}`)
}

type (
	changes = []*plan.Change
	edits   = []edit
)

var harness = ruletest.Harness[world]{
	New: func(t *testing.T) world { return loadWorld(t) },
	Read: func(t *testing.T, made world, p *plan.Plan) *cloud.Snapshot {
		snapshot, _ := made.gather(t, p)
		return snapshot
	},
}

// A testCase is a ruletest.Case whose plan is a list of changes.
type testCase struct {
	name       string
	changes    changes
	edits      edits
	want, says string
}

func run(t *testing.T, cases []testCase) {
	t.Helper()
	for _, c := range cases {
		sorted := slices.SortedFunc(slices.Values(c.changes),
			func(a, b *plan.Change) int { return a.Address.Compare(b.Address) })
		harness.Run(t, []ruletest.Case[world]{
			{Name: c.name, Input: ruletest.Changes(sorted), Cloud: ruletest.All(c.edits...), Want: c.want,
				Says: c.says},
		})
	}
}
