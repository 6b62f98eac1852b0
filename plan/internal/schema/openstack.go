package schema

import "strings"

var openStack = map[string]resource{
	"openstack_compute_instance_v2": {
		inPlace: words(`name flavor_id flavor_name image_id image_name personality power_state security_groups metadata tags
			admin_pass stop_before_destroy force_delete vendor_options network.access_network`),
		replaces: words(`region availability_zone availability_zone_hints network network_mode block_device scheduler_hints
			user_data key_pair config_drive hypervisor_hostname`),
		ordered: words("network block_device"),
		defaults: map[string]any{
			"power_state": "active", "user_data": nil, "key_pair": nil, "config_drive": nil, "block_device": nil, "scheduler_hints": nil,
			"availability_zone_hints": nil, "block_device.delete_on_termination": nil, "block_device.volume_size": nil,
			"block_device.volume_type": nil, "block_device.uuid": nil, "block_device.boot_index": nil, "scheduler_hints.group": nil,
			"metadata": nil, "tags": nil,
		},
		same: map[string]func(written, stored string) bool{
			"user_data":         sameHash,
			"power_state":       func(_, stored string) bool { return stored == "error" || stored == "build" },
			"availability_zone": func(written, stored string) bool { return strings.HasPrefix(written, stored+":") },
		},
	},
	"openstack_blockstorage_volume_v3": volume,
	"openstack_blockstorage_volume_v2": volume,
	"openstack_compute_volume_attach_v2": {
		inPlace:  words("vendor_options.ignore_volume_confirmation"),
		replaces: words("region instance_id volume_id multiattach tag vendor_options"),
		defaults: map[string]any{"multiattach": nil, "tag": nil, "vendor_options": nil},
	},
	"openstack_blockstorage_volume_attach_v3": {
		replaces: words("region volume_id device host_name attach_mode initiator ip_address multipath os_type platform wwpn wwnn"),
	},
	"openstack_compute_interface_attach_v2": {replaces: words("region instance_id port_id network_id fixed_ip")},
	"openstack_compute_servergroup_v2":      {replaces: words("region name policies rules value_specs"), defaults: map[string]any{"policies": nil}},
	"openstack_compute_keypair_v2": {
		replaces: words("region name public_key user_id value_specs"),
		same:     map[string]func(written, stored string) bool{"public_key": sameTrimmed},
	},
	"openstack_compute_flavor_v2": {
		inPlace:  words("description extra_specs"),
		replaces: words("region name ram vcpus disk flavor_id swap rx_tx_factor is_public ephemeral"),
		defaults: map[string]any{"swap": nil, "ephemeral": nil, "is_public": nil},
	},
	"openstack_compute_flavor_access_v2": {replaces: words("region flavor_id tenant_id")},
	"openstack_compute_aggregate_v2":     {inPlace: words("name zone metadata hosts"), replaces: words("region")},
	"openstack_compute_quotaset_v2": {
		inPlace: words(`cores instances ram key_pairs metadata_items server_groups server_group_members fixed_ips floating_ips
			injected_files injected_file_content_bytes injected_file_path_bytes security_groups security_group_rules`),
		replaces: words("region project_id"),
	},
	"openstack_blockstorage_quotaset_v3": {
		inPlace:  words("volumes snapshots gigabytes per_volume_gigabytes backups backup_gigabytes groups volume_type_quota"),
		replaces: words("region project_id"),
	},
	"openstack_blockstorage_volume_type_v3": {inPlace: words("name description is_public extra_specs"), replaces: words("region")},
	"openstack_networking_quota_v2": {
		inPlace:  words("floatingip network port rbac_policy router security_group security_group_rule subnet subnetpool"),
		replaces: words("region project_id"),
	},
	"openstack_networking_network_v2": {
		inPlace:  words("name description admin_state_up shared external tags port_security_enabled mtu dns_domain qos_policy_id"),
		replaces: words("region tenant_id value_specs availability_zone_hints transparent_vlan"),
	},
	"openstack_networking_subnet_v2": {
		inPlace: words(`name description allocation_pool gateway_ip no_gateway enable_dhcp dns_nameservers dns_publish_fixed_ip
			service_types tags`),
		replaces: words(`region tenant_id network_id cidr prefix_length ip_version ipv6_address_mode ipv6_ra_mode subnetpool_id
			value_specs`),
	},
	"openstack_networking_port_v2": {
		inPlace: words(`name description admin_state_up security_group_ids no_security_groups fixed_ip no_fixed_ip
			allowed_address_pairs extra_dhcp_option port_security_enabled binding dns_name qos_policy_id tags`),
		replaces: words("region tenant_id network_id mac_address device_id device_owner value_specs"),
		ordered:  words("fixed_ip"),
	},
	"openstack_networking_router_v2": {
		inPlace: words(`name description admin_state_up external_network_id enable_snat external_fixed_ip external_subnet_ids
			external_qos_policy_id vendor_options tags`),
		replaces: words("region tenant_id distributed value_specs availability_zone_hints flavor_id"),
	},
	"openstack_networking_router_interface_v2": {inPlace: words("force_destroy"), replaces: words("region router_id subnet_id port_id")},
	"openstack_networking_floatingip_v2": {
		inPlace:  words("description port_id fixed_ip subnet_ids tags"),
		replaces: words("region tenant_id pool address value_specs dns_name dns_domain"),
	},
	"openstack_networking_floatingip_associate_v2": {inPlace: words("port_id fixed_ip description"), replaces: words("region floating_ip")},
	"openstack_compute_floatingip_v2":              {replaces: words("region pool")},
	"openstack_compute_secgroup_v2":                {inPlace: words("name description rule"), replaces: words("region")},
	"openstack_networking_secgroup_v2": {
		inPlace: words("name description stateful tags"), replaces: words("region tenant_id delete_default_rules"),
	},
	"openstack_networking_secgroup_rule_v2": {
		replaces: words(`region tenant_id description direction ethertype protocol port_range_min port_range_max remote_ip_prefix
			remote_group_id remote_address_group_id security_group_id`),
		defaults: map[string]any{"description": nil, "protocol": nil, "port_range_min": nil, "port_range_max": nil},
		same:     map[string]func(written, stored string) bool{"remote_ip_prefix": strings.EqualFold},
	},
	"openstack_networking_rbac_policy_v2": {inPlace: words("target_tenant"), replaces: words("region action object_id object_type")},
	"openstack_networking_trunk_v2": {
		inPlace: words("name description admin_state_up sub_port tags"), replaces: words("region tenant_id port_id"),
	},
	"openstack_images_image_v2": {
		inPlace:  words("name min_disk_gb min_ram_mb protected hidden tags visibility properties"),
		replaces: words("region container_format disk_format image_source_url local_file_path image_id"),
	},
}

var volume = resource{
	inPlace: words("name description size metadata enable_online_resize volume_retype_policy"),
	replaces: words(`region availability_zone volume_type snapshot_id source_vol_id image_id backup_id consistency_group_id
		source_replica scheduler_hints multiattach`),
	defaults: map[string]any{
		"snapshot_id": nil, "source_vol_id": nil, "image_id": nil, "backup_id": nil, "enable_online_resize": nil,
	},
	effect: func(path string, before, _ map[string]any) Effect {
		// A provider that can retype has this attribute.
		if _, retypes := before["volume_retype_policy"]; retypes && path == "volume_type" {
			return InPlace
		}
		return None
	},
}
