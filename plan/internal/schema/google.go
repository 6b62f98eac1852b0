package schema

import (
	"path"
	"slices"
	"strings"
)

var google = map[string]resource{
	"google_compute_instance": {
		inPlace: words(`machine_type labels tags metadata attached_disk service_account min_cpu_platform desired_status
			deletion_protection allow_stopping_for_update network_interface.access_config description can_ip_forward
			deletion_policy boot_disk.auto_delete scratch_disk.interface`),
		// The size of a boot disk is in neither list: only newer providers change it in place.
		replaces: words(`name zone project hostname metadata_startup_script guest_accelerator scratch_disk scheduling.preemptible
			scheduling.provisioning_model boot_disk.source boot_disk.initialize_params.type attached_disk.force_attach`),
		defaults: map[string]any{
			"attached_disk": nil, "attached_disk.mode": readWrite, "scratch_disk": nil, "scheduling.preemptible": false, "metadata_startup_script": nil,
		},
		effect:  instanceEffect,
		ordered: words("network_interface attached_disk scratch_disk"),
		same: map[string]func(written, stored string) bool{
			"machine_type": sameLink, "boot_disk.source": sameLink, "attached_disk.source": sameLink, "guest_accelerator.type": sameLink,
			"network_interface.network": sameLink, "network_interface.subnetwork": sameLink,
			"boot_disk.initialize_params.image": sameImage,
			"service_account.scopes":            func(written, _ string) bool { return !strings.Contains(written, "/") },
		},
	},
	"google_compute_disk":        disk,
	"google_compute_region_disk": disk,
	"google_compute_attached_disk": {
		replaces: words("disk instance zone project device_name mode interface"),
		inPlace:  words("deletion_policy"),
		defaults: map[string]any{"mode": readWrite},
		same:     map[string]func(written, stored string) bool{"disk": sameLink, "instance": sameLink},
	},
}

var disk = resource{
	inPlace:  words("size labels provisioned_iops provisioned_throughput access_mode deletion_policy"),
	replaces: words("name zone region replica_zones project type snapshot description"),
	ordered:  words("replica_zones"),
	defaults: map[string]any{"type": ""},
	same:     map[string]func(written, stored string) bool{"image": sameImage, "type": sameDiskType, "snapshot": sameLink, "replica_zones": sameLink},
	effect: func(path string, before, arguments map[string]any) Effect {
		old, _ := before["size"].(float64)
		if size, known := arguments["size"].(float64); path == "size" && known && size < old {
			return Replaces
		}
		if path == "provisioned_iops" && !strings.Contains(text(before["type"]), "hyperdisk") {
			return Replaces
		}
		return None
	},
}

const readWrite = "READ_WRITE"

func instanceEffect(path string, before, arguments map[string]any) Effect {
	metadata, _ := arguments["metadata"].(map[string]any)
	had, _ := before["metadata"].(map[string]any)
	disks, _ := arguments["attached_disk"].([]any)
	switch {
	// A script may move between the argument and the metadata in place.
	case path == "metadata_startup_script" && (metadata["startup-script"] != nil || had["startup-script"] != nil):
		return Untold
	// An update would show a mode that is left out as the old one, not the default.
	case path == "attached_disk.mode" && slices.ContainsFunc(disks, func(disk any) bool {
		block, _ := disk.(map[string]any)
		return block["mode"] == nil
	}):
		return Untold
	}
	return None
}

// sameLink accepts a name or a partial link for the whole link, and the reverse.
func sameLink(written, stored string) bool {
	return strings.HasSuffix(stored, "/"+written) || strings.HasSuffix(written, "/"+stored)
}

// sameDiskType takes a type that is left out for the default one.
func sameDiskType(written, stored string) bool {
	return written == "" && stored == "pd-standard" || sameLink(written, stored)
}

// sameImage also accepts a family for its image. Names do not always show the
// family, which is why a differing image has no effect in the table.
func sameImage(written, stored string) bool {
	return strings.HasPrefix(path.Base(stored), strings.TrimSuffix(path.Base(written), "-lts"))
}
