package gce_test

import (
	"testing"

	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestStateIsComparedWithTheCloud(t *testing.T) {
	input := ruletest.WithState(`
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
		`google_compute_instance.old "name": "old", "machine_type": "n1-standard-2",
			"current_status": "RUNNING", "desired_status": "RUNNING"`,
		`google_compute_disk.data "name": "data", "size": 10, "type": "pd-balanced"`,
		`google_compute_disk.going "name": "going", "size": 10`,
		`google_compute_attached_disk.data "disk": "data", "instance": "old", "mode": "READ_WRITE"`)
	asInState := ruletest.All(hasVM("old", "READ_WRITE"), hasDisk("going", "pd-standard", ""))
	ruletest.Expect(t, harness.Check(t, input, asInState), "pass", "")

	gone := func(path string) edit { return func(w world) { delete(w, zone+path) } }
	for says, change := range map[string]edit{
		"the state holds google_compute_instance":  gone("/instances/old"),
		"the state holds google_compute_disk.data": gone("/disks/data"),
		"destroying it frees nothing":              gone("/disks/going"),
		"the state holds google_compute_attached":  hasVM("old", ""),
		"machine_type of":                          has(zone+"/instances/old", `"machineType": "n1-standard-8"`),
		"current_status of":                        has(zone+"/instances/old", `"status": "TERMINATED"`),
		"size of":                                  has(zone+"/disks/data", `"sizeGb": "20"`),
		"could not be read":                        denied(zone + "/disks/data"),
	} {
		ruletest.Expect(t, harness.Check(t, input, ruletest.All(asInState, change)), "incomplete plan-incomplete?", says)
	}
}

func TestAGroupOfAnUnrefreshedStateMayHaveShrunk(t *testing.T) {
	input := ruletest.WithState(`
resource "google_compute_instance_group_manager" "g" {
  name               = "g"
  base_instance_name = "g"
  target_size        = 3
  version { instance_template = "t" }
}
resource "google_compute_instance" "new" {
  name         = "new"
  machine_type = "n1-standard-2"
}`, `google_compute_instance_group_manager.g `+groupText(3))
	withLimit := func(limit int) edit { return ruletest.All(hasTemplate(""), hasQuota(region, "CPUS", limit, 6)) }
	ruletest.Expect(t, harness.Check(t, input, withLimit(14)), "pass", "")
	ruletest.Expect(t, harness.Check(t, input, withLimit(13)), "incomplete quota-exceeded?", "fewer members")
	ruletest.Expect(t, harness.Check(t, input, withLimit(7)), "fail quota-exceeded", "")
}
