package schema

import (
	"encoding/json"
	"maps"
	"testing"
)

// Each effect but Unknown is what OpenTofu planned with the lab's provider.
func TestEffectsOnAWSAndGoogle(t *testing.T) {
	objects := map[string]string{
		"aws_instance":   `"instance_type": "m5.large", "user_data": "a", "tenancy": "default", "root_block_device": [{"volume_size": 10}]`,
		"aws_ebs_volume": `"size": 10, "type": "io2", "multi_attach_enabled": true`,
		"google_compute_instance": `"machine_type": "n1-standard-2", "metadata_startup_script": "a", "scratch_disk": [{"interface": "NVME"}],
			"boot_disk": [{"initialize_params": [{"size": 10}]}], "attached_disk": [{"source": "d", "mode": "READ_ONLY"}], "scheduling": [{"preemptible": true}]`,
		"google_compute_disk":          `"size": 10, "type": "pd-ssd"`,
		"google_compute_region_disk":   `"type": "hyperdisk-balanced", "replica_zones": ["a", "b"]`,
		"google_compute_attached_disk": `"disk": "d", "mode": "READ_ONLY"`,
	}
	decode := func(members string) (object map[string]any) {
		if err := json.Unmarshal([]byte("{"+members+"}"), &object); err != nil {
			t.Fatal(err)
		}
		return object
	}
	for kind, changes := range map[string]map[string]Effect{
		"aws_instance": {
			`"instance_type": "m5.xlarge"`: InPlace,
			`"instance_type": "m6g.large"`: Replaces, `"instance_type": "a1.large"`: Replaces,
			`"user_data": "b"`: InPlace, `"user_data": null, "user_data_replace_on_change": true`: Unknown,
			`"user_data": "b", "user_data_replace_on_change": true`: Replaces,
			`"tenancy": "dedicated"`:                                Replaces, `"root_block_device": [{"volume_size": 20}]`: InPlace,
		},
		"aws_ebs_volume": {`"size": 5`: InPlace, `"type": null`: None, `"multi_attach_enabled": null`: Replaces},
		"google_compute_instance": {
			`"attached_disk": null`: InPlace, `"attached_disk": [{"source": "d"}]`: Unknown,
			`"attached_disk": [{"source": "d", "mode": "READ_ONLY", "force_attach": true}]`: Replaces,
			`"scratch_disk": null`: Replaces, `"scratch_disk": [{"interface": "SCSI"}]`: InPlace,
			`"scheduling": [{}]`: Replaces, `"scheduling": null`: None,
			`"boot_disk": [{"initialize_params": [{"size": 20}]}]`: Unknown,
			`"metadata_startup_script": null`:                      Replaces, `"metadata_startup_script": null, "metadata": {"startup-script": "a"}`: Unknown,
		},
		"google_compute_disk": {`"size": 20`: InPlace, `"size": 5`: Replaces, `"type": null`: Replaces, `"provisioned_iops": 4000`: Replaces},
		"google_compute_region_disk": {
			`"provisioned_iops": 4000`: InPlace, `"access_mode": "READ_WRITE_MANY"`: InPlace, `"replica_zones": ["b", "a"]`: Replaces,
		},
		"google_compute_attached_disk": {`"mode": null`: Replaces, `"interface": "NVME"`: Replaces},
	} {
		changes[""] = None
		for change, want := range changes {
			arguments := decode(objects[kind])
			maps.Copy(arguments, decode(change))
			if got := Compare(kind, decode(objects[kind]), arguments, nil); got.Effect != want {
				t.Errorf("%s with %s: got effect %d from %q, want %d", kind, change, got.Effect, got.Cause, want)
			}
		}
	}
}
