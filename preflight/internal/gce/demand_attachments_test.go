package gce_test

import (
	"fmt"
	"testing"
)

func TestZonesNamesAndSlots(t *testing.T) {
	const elsewhere = project + "/zones/us-central1-b/disks/data"
	inB := has(elsewhere, `"status": "READY", "type": "pd-ssd"`)
	regional := has(region+"/disks/data", `"status": "READY", "type": "pd-ssd", "replicaZones": ["us-central1-a", "us-central1-b"],
		"users": ["`+zone+`/instances/gone"]`)
	forcing := func(disk string) changes {
		return vms(1, `, "attached_disk": [{"source": "`+disk+`", "force_attach": true}]`)
	}
	limit := func(n int) edits {
		return edits{hasVM("old", "READ_WRITE"), hasDisk("more", "pd-ssd", ""),
			has(zone+"/machineTypes/n1-standard-2", fmt.Sprint(`"maximumPersistentDisks": `, n))}
	}
	device := func(name string) changes {
		return changes{attach("more", "old", `, "device_name": "`+name+`"`)}
	}
	n4 := func(kind string) edits {
		return edits{hasVM("old", ""), hasDisk("data", kind, ""),
			has(zone+"/instances/old", `"machineType": "n4-standard-2"`),
			has(zone+"/machineTypes/n4-standard-2", `"guestCpus": 2`)}
	}
	replicas := func(zones string) changes {
		return changes{google("compute_region_disk.d", "", `"name": "d", "size": 200, "replica_zones": [`+zones+`]`)}
	}
	group := func(size int) changes {
		return changes{google("compute_instance_group_manager.g", "", groupText(size))}
	}
	fixedName := edits{hasTemplate(`, {"initializeParams": {"diskName": "fixed", "diskSizeGb": "10"}}`)}
	replaced := func(createFirst bool) changes {
		return changes{replacing(google("compute_instance.old", oldVMText("old", ""), vmText("old", "")), createFirst)}
	}
	old := edits{hasVM("old", "")}
	run(t, []testCase{
		{"a disk in another zone", vms(1, using(elsewhere, "")), edits{inB}, "fail", "volume-zone-mismatch"},
		{"a disk in the same zone", vms(1, using(elsewhere, "")+`, "zone": "us-central1-b"`), edits{inB}, "pass", ""},
		{"an attachment across zones", changes{attach(elsewhere, "old", "")}, append(old, inB), "fail",
			"volume-zone-mismatch"},
		{"its namesake is attached", changes{attach(elsewhere, "old", "")},
			append(old, inB, hasDisk("data", "pd-ssd", "")), "pass", "another disk"},
		{"a held regional disk", vms(1, using(region+"/disks/data", "")), edits{regional}, "fail",
			"volume-not-available"},
		{"a regional disk by force", forcing(region + "/disks/data"), edits{regional}, "pass", ""},
		{"a zonal disk by force", forcing("data"), edits{hasDisk("data", "pd-ssd", "")}, "fail", "invalid-volume"},
		{"two replicas", replicas(`"us-central1-a", "us-central1-b"`), nil, "pass", ""},
		{"a replica abroad", replicas(`"us-central1-a", "us-east1-b"`), nil, "fail", "invalid-volume"},
		{"access_mode on a Persistent Disk", changes{newDisk("d", `, "access_mode": "READ_WRITE_MANY"`)}, nil, "fail",
			"invalid-volume"},
		{"multi_writer on a Hyperdisk", changes{newDisk("d", `, "type": "hyperdisk-balanced", "multi_writer": true`)},
			nil, "fail", "invalid-volume"},
		{"a Hyperdisk on N4", changes{attach("data", "old", "")}, n4("hyperdisk-balanced"), "pass", ""},
		{"a Persistent Disk on N4", changes{attach("data", "old", "")}, n4("pd-ssd"), "fail", "invalid-volume"},
		{"the last slot", device("more"), limit(3), "pass", ""},
		{"no slot left", device("more"), limit(2), "fail", "attachment-limit"},
		{"a device name in use", device("data"), limit(3), "fail", "device-in-use"},
		{"no such instance", device("more"), nil, "fail", "not-found"},
		{"no such machine type", vms(1, `, "machine_type": "n9-huge"`), nil, "fail", "type-not-offered"},
		{"a disk that nothing waits for", changes{newDisk("d", ""), vm("a", using("d", ""))}, nil, "risk",
			"before it is made"},
		{"a disk that is waited for", after("compute_disk.d", newDisk("d", ""), vm("a", using("d", ""))), nil, "pass",
			""},
		{"a data disk named like the boot disk", vms(1, using("vm0", "")), edits{hasDisk("vm0", "pd-ssd", "")}, "fail",
			"name-in-use"},
		{"a spare disk named like the boot disk", vms(1, ""), edits{hasDisk("vm0", "pd-ssd", "")}, "risk",
			"name-in-use"},
		{"a boot disk named like its instance", vms(1, `, "boot_disk": [{"source": "vm0"}]`),
			edits{hasDisk("vm0", "pd-ssd", "")}, "pass", ""},
		{"a disk that exists", changes{newDisk("old", "")}, old, "fail", "already exists"},
		{"a replaced instance keeps its name", replaced(false), old, "pass", ""},
		{"unless it is created first", replaced(true), old, "fail", "name-in-use"},
		{"one member with a fixed disk name", group(1), fixedName, "pass", ""},
		{"two members with a fixed disk name", group(2), fixedName, "fail", "name-in-use"},
	})
}
