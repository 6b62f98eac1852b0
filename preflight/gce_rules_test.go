package preflight_test

import (
	"fmt"
	"testing"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

type (
	gceChanges = []*plan.Change
	gceEdits   = []gceEdit
)

func TestGCESharing(t *testing.T) {
	writing, reading := gceUsing("data", ""), gceUsing("data", "READ_ONLY")
	data := func(kind, more string) gceEdits { return gceEdits{gceHasDisk("data", kind, more)} }
	hyperdisk := func(mode string) gceEdits { return data("hyperdisk-balanced", `, "accessMode": "`+mode+`"`) }
	multiWriter := func(n int) gceChanges {
		return gceAfter("compute_disk.data", append(gceChanges{gceDisk("data", `, "type": "pd-ssd", "multi_writer": true`)}, gceVMs(n, writing)...)...)
	}
	held := func(mode string) gceEdits { return gceEdits{gceHasVM("old", mode), gceHasVM("new", "")} }
	moved := func(createFirst bool) gceChanges {
		return gceChanges{gceReplaced(google("compute_attached_disk.a", `"disk": "data", "instance": "old"`, `"disk": "data", "instance": "new"`), createFirst)}
	}
	letsGo := func() *plan.Change {
		return google("compute_instance.old", gceOldVMText("old", gceUsing("data", "READ_WRITE")), gceVMText("old", ""))
	}
	group := func(before string, size int) gceChanges {
		return gceChanges{google("compute_instance_group_manager.g", before, gceGroupText(size))}
	}
	shared := gceTemplate(`, {"source": "data"}`)
	runGCECases(t, []gceCase{
		{"ready", gceVMs(1, writing), data("pd-ssd", ""), report.Pass, ""},
		{"failed", gceVMs(1, writing), data("pd-ssd", `, "status": "FAILED"`), report.Fail, "volume-not-available"},
		{"restoring", gceVMs(1, writing), data("pd-ssd", `, "status": "RESTORING"`), report.Risk, "RESTORING"},
		{"no such disk", gceVMs(1, writing), nil, report.Fail, "not-found"},
		{"a denied disk is no not-found", gceVMs(1, writing), gceEdits{gceDenied(gceZone + "/disks/data")}, report.Incomplete, "compute.disks.get"},
		{"two writers", gceVMs(2, writing), data("pd-standard", ""), report.Fail, `"kind":"set-argument"`},
		{"a writer and a reader", gceChanges{gceVM("a", writing), gceVM("b", reading)}, data("pd-standard", ""), report.Fail, "multi-attach-conflict"},
		{"ten readers", gceVMs(10, reading), data("pd-balanced", ""), report.Pass, ""},
		{"eleven readers", gceVMs(11, reading), data("pd-balanced", ""), report.Risk, "not confirmed"},
		{"a reader joins a reader", gceVMs(1, reading), held("READ_ONLY"), report.Pass, ""},
		{"a writer joins a reader", gceVMs(1, writing), held("READ_ONLY"), report.Fail, "volume-not-available"},
		{"a reader joins a writer", gceVMs(1, reading), held("READ_WRITE"), report.Fail, "(READ_WRITE)"},
		{"a reader joins a hidden user", gceVMs(1, reading), append(held("READ_ONLY"), gceDenied(gceZone+"/instances/old")), report.Incomplete, "compute.instances.get"},
		{"a writer joins a hidden user", gceVMs(1, writing), append(held("READ_ONLY"), gceDenied(gceZone+"/instances/old")), report.Fail, ""},
		{"attached already", gceChanges{gceAttach("data", "old", `, "mode": "READ_ONLY"`)}, held("READ_ONLY"), report.Fail, "Import"},
		{"attached twice", gceAfter("compute_instance.a", gceVM("a", reading), gceAttach("data", "a", `, "mode": "READ_ONLY"`)), data("pd-ssd", ""), report.Fail, "twice"},
		{"a move", moved(false), held("READ_WRITE"), report.Pass, ""},
		{"a move that creates first", moved(true), held("READ_WRITE"), report.Fail, "create_before_destroy"},
		{"an unordered handover", gceChanges{letsGo(), gceVM("a", writing)}, held("READ_WRITE"), report.Risk, "Nothing orders"},
		{"an ordered handover", gceAfter("compute_instance.old", letsGo(), gceVM("a", writing)), held("READ_WRITE"), report.Pass, ""},
		{"a replaced holder", gceChanges{gceReplaced(google("compute_instance.old", gceOldVMText("old", writing), gceVMText("old", writing)), false)}, held("READ_WRITE"), report.Pass, ""},
		{"a reader starts writing", gceChanges{google("compute_instance.old", gceOldVMText("old", reading), gceVMText("old", writing))}, held("READ_ONLY"), report.Pass, ""},
		{"two multi-writers", multiWriter(2), nil, report.Pass, ""},
		{"multi_writer in the state", append(gceVMs(2, writing), google("compute_disk.data", `"name": "data", "multi_writer": true`, `"name": "data"`)), data("pd-ssd", ""), report.Pass, ""},
		{"a template's disk stays on a resize", gceChanges{gceVM("a", writing), google("compute_instance_from_template.old", gceOldVMText("old", writing), `"name": "old", "machine_type": "n1-standard-8"`)}, held("READ_WRITE"), report.Fail, "multi-attach-conflict"},
		{"three multi-writers", multiWriter(3), nil, report.Fail, "allows 2 holders"},
		{"readers of a single Hyperdisk", gceVMs(2, reading), hyperdisk("READ_WRITE_SINGLE"), report.Fail, "READ_WRITE_SINGLE"},
		{"eight Hyperdisk writers", gceVMs(8, writing), hyperdisk("READ_WRITE_MANY"), report.Pass, ""},
		{"nine Hyperdisk writers", gceVMs(9, writing), hyperdisk("READ_WRITE_MANY"), report.Risk, ""},
		{"readers of a read-only Hyperdisk", gceVMs(2, reading), hyperdisk("READ_ONLY_MANY"), report.Pass, ""},
		{"a writer of a read-only Hyperdisk", gceVMs(1, writing), hyperdisk("READ_ONLY_MANY"), report.Fail, "allows no writer"},
		{"a group of one writes", group("", 1), append(data("pd-ssd", ""), shared), report.Pass, ""},
		{"a group grows to two writers", group(gceGroupText(1), 2), gceEdits{shared, gceHasVM("g-x1z9", "READ_WRITE")}, report.Fail, "multi-attach-conflict"},
		{"no such template", group("", 1), nil, report.Fail, "not-found"},
	})
}

func TestGCEZonesNamesAndSlots(t *testing.T) {
	const elsewhere = gceProject + "/zones/us-central1-b/disks/data"
	inB := gceHas(elsewhere, `"status": "READY", "type": "pd-ssd"`)
	regional := gceHas(gceRegion+"/disks/data", `"status": "READY", "type": "pd-ssd", "replicaZones": ["us-central1-a", "us-central1-b"],
		"users": ["`+gceZone+`/instances/gone"]`)
	forcing := func(disk string) gceChanges {
		return gceVMs(1, `, "attached_disk": [{"source": "`+disk+`", "force_attach": true}]`)
	}
	limit := func(n int) gceEdits {
		return gceEdits{gceHasVM("old", "READ_WRITE"), gceHasDisk("more", "pd-ssd", ""),
			gceHas(gceZone+"/machineTypes/n1-standard-2", fmt.Sprint(`"maximumPersistentDisks": `, n))}
	}
	device := func(name string) gceChanges {
		return gceChanges{gceAttach("more", "old", `, "device_name": "`+name+`"`)}
	}
	n4 := func(kind string) gceEdits {
		return gceEdits{gceHasVM("old", ""), gceHasDisk("data", kind, ""), gceHas(gceZone+"/instances/old", `"machineType": "n4-standard-2"`),
			gceHas(gceZone+"/machineTypes/n4-standard-2", `"guestCpus": 2`)}
	}
	replicas := func(zones string) gceChanges {
		return gceChanges{google("compute_region_disk.d", "", `"name": "d", "size": 200, "replica_zones": [`+zones+`]`)}
	}
	group := func(size int) gceChanges {
		return gceChanges{google("compute_instance_group_manager.g", "", gceGroupText(size))}
	}
	fixedName := gceEdits{gceTemplate(`, {"initializeParams": {"diskName": "fixed", "diskSizeGb": "10"}}`)}
	replaced := func(createFirst bool) gceChanges {
		return gceChanges{gceReplaced(google("compute_instance.old", gceOldVMText("old", ""), gceVMText("old", "")), createFirst)}
	}
	old := gceEdits{gceHasVM("old", "")}
	runGCECases(t, []gceCase{
		{"a disk in another zone", gceVMs(1, gceUsing(elsewhere, "")), gceEdits{inB}, report.Fail, "volume-zone-mismatch"},
		{"a disk in the same zone", gceVMs(1, gceUsing(elsewhere, "")+`, "zone": "us-central1-b"`), gceEdits{inB}, report.Pass, ""},
		{"an attachment across zones", gceChanges{gceAttach(elsewhere, "old", "")}, append(old, inB), report.Fail, "volume-zone-mismatch"},
		{"its namesake is attached", gceChanges{gceAttach(elsewhere, "old", "")}, append(old, inB, gceHasDisk("data", "pd-ssd", "")), report.Pass, "another disk"},
		{"a held regional disk", gceVMs(1, gceUsing(gceRegion+"/disks/data", "")), gceEdits{regional}, report.Fail, "volume-not-available"},
		{"a regional disk by force", forcing(gceRegion + "/disks/data"), gceEdits{regional}, report.Pass, ""},
		{"a zonal disk by force", forcing("data"), gceEdits{gceHasDisk("data", "pd-ssd", "")}, report.Fail, "invalid-volume"},
		{"two replicas", replicas(`"us-central1-a", "us-central1-b"`), nil, report.Pass, ""},
		{"a replica abroad", replicas(`"us-central1-a", "us-east1-b"`), nil, report.Fail, "invalid-volume"},
		{"access_mode on a Persistent Disk", gceChanges{gceDisk("d", `, "access_mode": "READ_WRITE_MANY"`)}, nil, report.Fail, "invalid-volume"},
		{"multi_writer on a Hyperdisk", gceChanges{gceDisk("d", `, "type": "hyperdisk-balanced", "multi_writer": true`)}, nil, report.Fail, "invalid-volume"},
		{"a Hyperdisk on N4", gceChanges{gceAttach("data", "old", "")}, n4("hyperdisk-balanced"), report.Pass, ""},
		{"a Persistent Disk on N4", gceChanges{gceAttach("data", "old", "")}, n4("pd-ssd"), report.Fail, "invalid-volume"},
		{"the last slot", device("more"), limit(3), report.Pass, ""},
		{"no slot left", device("more"), limit(2), report.Fail, "attachment-limit"},
		{"a device name in use", device("data"), limit(3), report.Fail, "device-in-use"},
		{"no such instance", device("more"), nil, report.Fail, "not-found"},
		{"no such machine type", gceVMs(1, `, "machine_type": "n9-huge"`), nil, report.Fail, "type-not-offered"},
		{"a disk that nothing waits for", gceChanges{gceDisk("d", ""), gceVM("a", gceUsing("d", ""))}, nil, report.Risk, "before it is made"},
		{"a disk that is waited for", gceAfter("compute_disk.d", gceDisk("d", ""), gceVM("a", gceUsing("d", ""))), nil, report.Pass, ""},
		{"a data disk named like the boot disk", gceVMs(1, gceUsing("vm0", "")), gceEdits{gceHasDisk("vm0", "pd-ssd", "")}, report.Fail, "name-in-use"},
		{"a spare disk named like the boot disk", gceVMs(1, ""), gceEdits{gceHasDisk("vm0", "pd-ssd", "")}, report.Risk, "name-in-use"},
		{"a boot disk named like its instance", gceVMs(1, `, "boot_disk": [{"source": "vm0"}]`), gceEdits{gceHasDisk("vm0", "pd-ssd", "")}, report.Pass, ""},
		{"a disk that exists", gceChanges{gceDisk("old", "")}, old, report.Fail, "already exists"},
		{"a replaced instance keeps its name", replaced(false), old, report.Pass, ""},
		{"unless it is created first", replaced(true), old, report.Fail, "name-in-use"},
		{"one member with a fixed disk name", group(1), fixedName, report.Pass, ""},
		{"two members with a fixed disk name", group(2), fixedName, report.Fail, "name-in-use"},
	})
}

func TestGCEQuotas(t *testing.T) {
	quota := func(metric string, limit, used int) gceEdits {
		return gceEdits{gceQuota(gceRegion, metric, limit, used), gceTemplate(""), gceHasVM("old", "")}
	}
	typed := func(machineType string) gceChanges { return gceVMs(1, `, "machine_type": "`+machineType+`"`) }
	resize := gceChanges{google("compute_instance.old", gceOldVMText("old", ""), gceVMText("old", `, "machine_type": "n1-standard-8"`))}
	start := gceChanges{google("compute_instance.old", gceOldVMText("old", `, "current_status": "TERMINATED"`), gceVMText("old", `, "desired_status": "RUNNING"`))}
	swap := gceChanges{google("compute_instance.old", gceOldVMText("old", ""), ""), gceVM("a", "")}
	grow := gceChanges{google("compute_disk.d", `"name": "d", "size": 10, "type": "pd-ssd"`, `"name": "d", "size": 30, "type": "pd-ssd"`)}
	group := func(kind, before string, size int) gceChanges {
		return gceChanges{google("compute_"+kind+"instance_group_manager.g", before, gceGroupText(size))}
	}
	regional := gceChanges{google("compute_region_disk.d", "", `"name": "d", "size": 200, "replica_zones": ["us-central1-a", "us-central1-b"]`)}
	fromTemplate := gceChanges{google("compute_instance_from_template.a", "", `"name": "a", "source_instance_template": "t", "machine_type": "n1-standard-8"`)}
	debian := gceVMs(1, `, "boot_disk": [{"initialize_params": [{"image": "debian-cloud/debian-12", "type": "pd-ssd"}]}]`)
	family := func(gb string) gceEdits {
		return gceEdits{gceHas("projects/debian-cloud/global/images/family/debian-12", `"diskSizeGb": "`+gb+`"`)}
	}
	public := gceVMs(2, `, "network_interface": [{"access_config": [{}]}]`)
	gpu := gceVMs(1, `, "guest_accelerator": [{"type": "nvidia-tesla-t4", "count": 1}]`)
	spot := gceVMs(1, `, "scheduling": [{"provisioning_model": "SPOT"}]`)
	runGCECases(t, []gceCase{
		{"CPUs just fit", gceVMs(2, ""), quota("CPUS", 6, 2), report.Pass, "stock"},
		{"one CPU too many", gceVMs(2, ""), quota("CPUS", 6, 3), report.Fail, "raise CPUS in us-central1 from 6 to 7"},
		{"CPUs of all regions", gceVMs(2, ""), gceEdits{gceQuota(gceProject, "CPUS_ALL_REGIONS", 3, 0)}, report.Fail, "CPUS_ALL_REGIONS"},
		{"instances just fit", gceVMs(2, ""), quota("INSTANCES", 2, 0), report.Pass, ""},
		{"one instance too many", gceVMs(3, ""), quota("INSTANCES", 2, 0), report.Fail, "INSTANCES"},
		{"boot disks just fit", gceVMs(2, ""), quota("DISKS_TOTAL_GB", 20, 0), report.Pass, ""},
		{"boot disks go over", gceVMs(2, ""), quota("DISKS_TOTAL_GB", 19, 0), report.Fail, "by 1 GB"},
		{"a family's size fits", debian, family("500"), report.Pass, ""},
		{"a family's size goes over", debian, family("501"), report.Fail, "SSD_TOTAL_GB"},
		{"no such image", debian, nil, report.Fail, "not-found"},
		{"addresses just fit", public, quota("IN_USE_ADDRESSES", 2, 0), report.Pass, ""},
		{"one address too many", public, quota("IN_USE_ADDRESSES", 2, 1), report.Fail, "IN_USE_ADDRESSES"},
		{"a custom type fits", typed("n2-custom-24-98304"), nil, report.Pass, ""},
		{"a custom type goes over", typed("n2-custom-26-98304"), nil, report.Fail, "N2_CPUS"},
		{"a resize fits", resize, quota("CPUS", 8, 2), report.Pass, ""},
		{"a resize goes over", resize, quota("CPUS", 8, 3), report.Fail, ""},
		{"a start goes over", start, quota("CPUS", 8, 7), report.Fail, ""},
		{"a swap at full quota", swap, quota("CPUS", 2, 2), report.Risk, "outrun"},
		{"a disk grows to the limit", grow, quota("SSD_TOTAL_GB", 30, 10), report.Pass, ""},
		{"a disk grows beyond it", grow, quota("SSD_TOTAL_GB", 30, 11), report.Fail, ""},
		{"a group just fits", group("", "", 12), quota("CPUS", 24, 0), report.Pass, ""},
		{"a group goes over", group("", "", 15), quota("CPUS", 24, 0), report.Fail, "from 15 to 12"},
		{"a regional group grows to the limit", group("region_", gceGroupText(10), 12), quota("CPUS", 24, 20), report.Pass, ""},
		{"a regional group grows beyond it", group("region_", gceGroupText(10), 13), quota("CPUS", 24, 20), report.Fail, ""},
		{"a template's type is overridden", fromTemplate, quota("CPUS", 7, 0), report.Fail, "by 1"},
		{"both replicas fit", regional, quota("DISKS_TOTAL_GB", 400, 0), report.Pass, ""},
		{"the second replica may not", regional, quota("DISKS_TOTAL_GB", 399, 0), report.Risk, "not confirmed"},
		{"the first does not", regional, quota("DISKS_TOTAL_GB", 199, 0), report.Fail, "from 199 to 400"},
		{"an unconfirmed series", typed("c3-standard-4"), quota("C3_CPUS", 3, 0), report.Risk, "C3_CPUS"},
		{"a series without a metric", typed("n4-custom-2-4096"), nil, report.Incomplete, "N4_CPUS"},
		{"a GPU fits", gpu, quota("NVIDIA_T4_GPUS", 1, 0), report.Pass, ""},
		{"a GPU may not", gpu, quota("NVIDIA_T4_GPUS", 0, 0), report.Risk, ""},
		{"Spot has its own quota", spot, append(quota("CPUS", 0, 0), gceQuota(gceRegion, "PREEMPTIBLE_CPUS", 2, 0)), report.Pass, ""},
		{"a denied region", gceVMs(1, ""), gceEdits{gceDenied(gceRegion)}, report.Incomplete, "compute.regions.get"},
		{"withheld quotas", gceVMs(1, ""), gceEdits{gceHas(gceRegion, `"quotaStatusWarning": {}`)}, report.Incomplete, "withheld"},
		{"GKE", gceChanges{google("container_node_pool.p", "", `"name": "p"`)}, nil, report.Incomplete, "not-modelled"},
	})
}
