package preflight_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

func TestGCEChangesInPlaceAndFrees(t *testing.T) {
	full := func(metric string, n int) gceEdits {
		return gceEdits{gceQuota(gceRegion, metric, n, n), gceHasVM("old", "")}
	}
	update := func(more string) gceChanges {
		return gceChanges{google("compute_instance.old", gceOldVMText("old", ""), gceVMText("old", more))}
	}
	bootOf := func(size string) gceChanges {
		return update(`, "boot_disk": [{"initialize_params": [{"size": ` + size + `}]}]`)
	}
	swap := func(more string) gceChanges {
		return gceChanges{gceReplaced(google("compute_instance.old", gceOldVMText("old", more), gceVMText("new", "")), false)}
	}
	slots := func(n string) gceEdits {
		return gceEdits{gceHasVM("old", "READ_WRITE"), gceHas(gceZone+"/machineTypes/n1-standard-8", `"maximumPersistentDisks": `+n)}
	}
	held := gceUsing("data", "READ_WRITE")
	resize := gceChanges{google("compute_instance.old", gceOldVMText("old", held), gceVMText("old", held+`, "machine_type": "n1-standard-8"`))}
	room := gceEdits{gceQuota(gceRegion, "DISKS_TOTAL_GB", 30, 10), gceHasVM("old", "")}
	n4 := gceEdits{gceHasVM("old", ""), gceHas(gceZone+"/machineTypes/n4-standard-2", `"guestCpus": 2`)}
	runGCECases(t, []gceCase{
		{"a boot disk grows to the limit", bootOf("30"), room, report.Pass, ""},
		{"a boot disk grows beyond it", bootOf("31"), room, report.Fail, "DISKS_TOTAL_GB"},
		{"resized to enough slots", resize, slots("2"), report.Pass, ""},
		{"resized to too few", resize, slots("1"), report.Fail, "attachment-limit"},
		{"resized away from Persistent Disk", update(`, "machine_type": "n4-standard-2"`), n4, report.Fail, "invalid-volume"},
		{"a resize of what is gone", resize, nil, report.Fail, "not-found"},
		{"a replace frees its CPUs", swap(""), full("CPUS", 2), report.Pass, ""},
		{"unless it abandons them", swap(`, "deletion_policy": "ABANDON"`), full("CPUS", 2), report.Fail, "CPUS"},
		{"a Spot instance may not", swap(`, "scheduling": [{"preemptible": true}]`), full("CPUS", 2), report.Incomplete, "CPUS"},
		{"a node pool that goes may make room", append(gceVMs(1, ""), google("container_node_pool.p", `"name": "p"`, "")), full("CPUS", 2), report.Risk, "at the most"},
		{"a node pool's labels", gceChanges{google("container_node_pool.p", `"name": "p"`, `"name": "p", "labels": {"a": "b"}`)}, nil, report.Pass, ""},
		{"more quota is asked for", append(gceVMs(1, ""), google("cloud_quotas_quota_preference.q", "", `"service": "compute.googleapis.com"`)), full("CPUS", 2), report.Risk, "own time"},
		{"a named reservation", gceVMs(1, `, "reservation_affinity": [{"type": "SPECIFIC_RESERVATION"}]`), full("CPUS", 2), report.Incomplete, "a reservation"},
		{"stopped members", gceChanges{google("compute_instance_group_manager.g", gceGroupText(1), gceGroupText(1)+`, "target_stopped_size": 5`)}, nil, report.Incomplete, "not-modelled"},
	})
}

func TestGCEOddAnswers(t *testing.T) {
	writers := func(n int) gceChanges { return gceVMs(n, gceUsing("data", "")) }
	noBeta := gceEdits{gceHasDisk("data", "pd-ssd", ""), func(w gceWorld) { w["/compute/beta/"+gceZone+"/disks/data"] = http.StatusForbidden }}
	retired := gceEdits{gceHasVM("old", ""), gceHasDisk("data", "pd-ssd", ""), gceHas(gceZone+"/instances/old", `"machineType": "n0-retired"`)}
	runGCECases(t, []gceCase{
		{"multi_writer is unread", writers(2), noBeta, report.Incomplete, "multi_writer"},
		{"and would not help", writers(3), noBeta, report.Fail, "multi-attach-conflict"},
		{"a new status", writers(1), gceEdits{gceHasDisk("data", "pd-ssd", `, "status": "RESTING"`)}, report.Incomplete, "RESTING"},
		{"a regional disk without zones", gceVMs(1, gceUsing(gceRegion+"/disks/r", "")), gceEdits{gceHas(gceRegion+"/disks/r", `"status": "READY"`)}, report.Incomplete, "replica_zones"},
		{"an instance of a retired type", gceChanges{gceAttach("data", "old", "")}, retired, report.Incomplete, "n0-retired"},
		{"an image without a size", gceVMs(1, ""), gceEdits{gceHas(gceProject+"/global/images/base", `"diskSizeGb": "0"`)}, report.Incomplete, "size"},
		{"a zone that the region lacks", gceChanges{gceDisk("d", `, "zone": "us-central1-z"`)}, nil, report.Incomplete, "us-central1-z"},
		{"an instance that a machine image makes", gceChanges{gceAttach("data", "a", ""), google("compute_instance_from_machine_image.a", "", `"name": "a"`)}, nil, report.Incomplete, "unless"},
		{"or an unread template", gceChanges{gceAttach("data", "a", ""), google("compute_instance_from_template.a", "", `"name": "a", "source_instance_template": "t"`)},
			gceEdits{gceDenied(gceProject + "/global/instanceTemplates/t")}, report.Incomplete, "unless"},
	})
}

// gceUnknown loads plan JSON that creates one resource. Its unknowns are configured
// if the expressions name them, and otherwise inside a dynamic block.
func gceUnknown(t *testing.T, kind, after, unknown, expressions string) gceChanges {
	head := fmt.Sprintf(`"address": "google_%s.x", "mode": "managed", "type": "google_%[1]s", "name": "x", "provider_config_key": "google"`, kind)
	p, err := plan.Load("-", plan.Options{Stdin: strings.NewReader(fmt.Sprintf(`{"format_version": "1.2", "planned_values": {},
		"resource_changes": [{%s, "change": {"actions": ["create"], "after": {%s}, "after_unknown": {%s}}}],
		"configuration": {"provider_config": {"google": {"name": "google"}}, "root_module": {"resources": [{%[1]s, "expressions": {%[4]s}}]}}}`,
		head, after, unknown, expressions))})
	if err != nil {
		t.Fatal(err)
	}
	return p.Changes
}

func TestGCEUnknownValues(t *testing.T) {
	vm := func(more, unknown, expressions string) gceChanges {
		return gceUnknown(t, "compute_instance", gceVMText("x", more), unknown, expressions)
	}
	const local, data = `{"references": ["local.x"]}`, `, "attached_disk": [{"source": "data"}]`
	noCPUs := gceEdits{gceQuota(gceRegion, "CPUS", 0, 0)}
	canary := `"name": "g", "target_size": 9, "version": [{"instance_template": "t", "target_size": [{}]}, {"instance_template": "t"}]`
	runGCECases(t, []gceCase{
		{"dynamic disks", vm("", `"attached_disk": true`, ""), nil, report.Incomplete, "attached_disk"},
		{"dynamic addresses", vm(`, "network_interface": [{}]`, `"network_interface": [{"access_config": true}]`, ""), nil, report.Incomplete, "network_interface"},
		{"a dynamic mode", vm(data, `"attached_disk": [{"mode": true}]`, ""), gceEdits{gceHasVM("old", "READ_ONLY")}, report.Incomplete, "mode"},
		{"a mode on a read-only disk", vm(data, `"attached_disk": [{"mode": true}]`, ""),
			gceEdits{gceHasDisk("data", "hyperdisk-ml", `, "accessMode": "READ_ONLY_MANY"`)}, report.Incomplete, "mode"},
		{"a device name", vm(data, `"attached_disk": [{"device_name": true}]`, `"attached_disk": [{"device_name": `+local+"}]"),
			gceEdits{gceHasDisk("data", "pd-ssd", "")}, report.Incomplete, "device_name"},
		{"Spot or not", vm(`, "scheduling": [{}]`, `"scheduling": [{"preemptible": true}]`, `"scheduling": [{"preemptible": `+local+"}]"), noCPUs, report.Incomplete, "scheduling"},
		{"a canary's share", gceUnknown(t, "compute_instance_group_manager", canary, `"version": [{"target_size": [{"fixed": true}]}, {}]`, ""),
			gceEdits{gceTemplate("")}, report.Incomplete, "version"},
		{"a template's name", append(gceUnknown(t, "compute_instance_template", "", `"name": true`, `"name": `+local),
			google("compute_instance_group_manager.g", "", gceGroupText(1))), nil, report.Incomplete, "unless"},
	})
}

func TestGCEStateIsComparedWithTheCloud(t *testing.T) {
	p := withState(t, `
resource "google_compute_instance" "old" {
  machine_type   = "n1-standard-2"
  desired_status = "RUNNING"
}
resource "google_compute_disk" "data" { type = "pd-balanced" }
resource "google_compute_attached_disk" "data" {}
resource "google_compute_disk" "new" {
  name = "new"
  size = 10
}`,
		`google_compute_instance.old "name": "old", "machine_type": "n1-standard-2", "current_status": "RUNNING", "desired_status": "RUNNING"`,
		`google_compute_disk.data "name": "data", "size": 10, "type": "pd-balanced"`, `google_compute_disk.going "name": "going", "size": 10`,
		`google_compute_attached_disk.data "disk": "data", "instance": "old", "mode": "READ_WRITE"`)
	gone := func(path string) gceEdit { return func(w gceWorld) { delete(w, gceZone+path) } }
	for says, edit := range map[string]gceEdit{
		"": func(gceWorld) {},
		"the state holds google_compute_instance":  gone("/instances/old"),
		"the state holds google_compute_disk.data": gone("/disks/data"),
		"destroying it frees nothing":              gone("/disks/going"),
		"the state holds google_compute_attached":  gceHasVM("old", ""),
		"machine_type of":                          gceHas(gceZone+"/instances/old", `"machineType": "n1-standard-8"`),
		"current_status of":                        gceHas(gceZone+"/instances/old", `"status": "TERMINATED"`),
		"size of":                                  gceHas(gceZone+"/disks/data", `"sizeGb": "20"`),
		"could not be read":                        gceDenied(gceZone + "/disks/data"),
	} {
		world, want := loadGCEWorld(t), report.Incomplete
		for _, edit := range (gceEdits{gceHasVM("old", "READ_WRITE"), gceHasDisk("going", "pd-standard", ""), edit}) {
			edit(world)
		}
		if says == "" {
			want = report.Pass
		}
		snapshot, _ := world.gather(t, p)
		if result := check(t, snapshot, p); result.Verdict != want || !strings.Contains(fmt.Sprint(result.Unchecked), says) {
			t.Errorf("want %s with %q, got %s: %v", want, says, result.Verdict, result.Unchecked)
		}
	}
}
