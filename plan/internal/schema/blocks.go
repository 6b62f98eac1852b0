package schema

import (
	"slices"
	"strings"
)

var nestedBlocks = words(`network block_device scheduler_hints personality vendor_options rules rule fixed_ip
	allocation_pool allowed_address_pairs external_fixed_ip binding extra_dhcp_option segments timeouts
	root_block_device ebs_block_device ephemeral_block_device network_interface network_interfaces launch_template
	filter block_device_mappings ebs instance_market_options capacity_reservation_specification cpu_options
	metadata_options boot_disk initialize_params attached_disk scratch_disk access_config guest_accelerator scheduling
	service_account disk allocation_pools compute_config compute_resources instance_refresh mixed_instances_policy
	placement policies warm_pool primary_network_interface secondary_network_interface node_affinities
	reservation_affinity stateful_disk target_size update_policy version`)

var kubernetesMaps = words(`labels annotations limits requests match_labels node_selector hard data binary_data
	parameters manifest`)

// IsBlock reports whether an object of this name is a nested block.
func IsBlock(kind, name string) bool {
	if strings.HasPrefix(kind, "kubernetes_") {
		return kind != "kubernetes_manifest" && !slices.Contains(kubernetesMaps, name)
	}
	return slices.Contains(nestedBlocks, name)
}

// An Origin says why a plan has an unknown for which plan JSON shows no expression.
type Origin int

// The origins.
const (
	// FromProvider is an attribute that the provider will fill in.
	FromProvider Origin = iota
	// FromDynamicBlock is a block that the provider never fills in, so a dynamic
	// block must have made it unknown.
	FromDynamicBlock
	// FromEither is a block that the provider fills in if it is left out.
	FromEither
)

// OriginOf explains an unknown that has no expression in plan JSON.
func OriginOf(kind, path string) Origin {
	described := lookUp(kind)
	_, resets := described.leftOut(path)
	if described.computed != nil {
		if resets {
			return FromDynamicBlock
		}
		path = lastName(path)
	}
	switch {
	case !slices.Contains(described.blocks, path):
		return FromProvider
	case resets:
		return FromDynamicBlock
	}
	return FromEither
}

// Excludes reports whether a provider refuses a block beside an argument.
func Excludes(kind, argument, block string) bool {
	return kind == "openstack_compute_instance_v2" && argument == "network_mode" && block == "network"
}

// Feeds reports whether a block is commonly repeated over objects of a type.
func Feeds(sourceKind, block string) bool {
	switch block {
	case "network":
		return sourceKind == "openstack_networking_port_v2" || sourceKind == "openstack_networking_network_v2"
	case "ebs_block_device":
		return strings.HasPrefix(sourceKind, "aws_ebs_snapshot") || strings.HasPrefix(sourceKind, "aws_ami")
	}
	return false
}

// MayReorder reports whether a plan may list nested blocks in another order than
// they were written, as it does for a set.
func MayReorder(kind, path string) bool {
	return Describes(kind) && !slices.Contains(lookUp(kind).ordered, path)
}
