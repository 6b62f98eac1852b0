// Package schema holds the little that tffit knows of providers' resources, and
// tells from it what a change of arguments does to an object that exists.
package schema

import (
	"crypto/sha1"
	"encoding/hex"
	"slices"
	"strings"
)

// An Effect is what a changed argument does to its object. Later ones outweigh earlier.
type Effect int

// The effects.
const (
	None Effect = iota
	InPlace
	// Untold means that there may be a change, or that its effect is not known.
	Untold
	Replaces
)

// A resource describes a type. An argument is named by its path through nested
// blocks, such as "network.port", and a block's entry covers all inside it.
type resource struct {
	inPlace, replaces []string
	// ordered names the blocks whose order matters.
	ordered []string
	// defaults holds what is assumed for an argument that is left out. Any other
	// keeps the value that it has.
	defaults map[string]any
	// same accepts the ways in which a state spells a value.
	same map[string]func(written, stored string) bool
	// effect overrules inPlace and replaces, unless it returns None.
	effect func(path string, before, arguments map[string]any) Effect
	// recomputes names the attribute that an argument's change makes unknown.
	recomputes map[string]string
	// wrapped names the attributes that a raw state stores along with their type.
	wrapped []string
}

var words = strings.Fields

var builtIn = map[string]resource{
	"terraform_data": {
		inPlace: words("input"), replaces: words("triggers_replace"), ordered: words("input triggers_replace"),
		defaults:   map[string]any{"input": nil, "triggers_replace": nil},
		recomputes: map[string]string{"input": "output"}, wrapped: words("input output triggers_replace"),
	},
	"kubernetes_manifest": {wrapped: words("manifest object")},
	"null_resource":       {replaces: words("triggers"), defaults: map[string]any{"triggers": nil}},
}

func lookUp(kind string) (resource, bool) {
	for _, table := range []map[string]resource{openStack, aws, google, builtIn} {
		if found, is := table[kind]; is {
			return found, true
		}
	}
	return resource{}, false
}

// Describes reports whether the type is one of a cloud's in the tables.
func Describes(kind string) bool {
	_, listed := lookUp(kind)
	_, other := builtIn[kind]
	return listed && !other
}

// Descriptive reports whether an argument has no bearing on what a resource takes.
func Descriptive(argument string) bool { return slices.Contains(descriptive, argument) }

var descriptive = words(`name description metadata tags labels user_data user_data_base64 metadata_startup_script
	public_key admin_pass personality timeouts`)

var nestedBlocks = words(`network block_device scheduler_hints personality vendor_options rules rule fixed_ip allocation_pool
	allowed_address_pairs external_fixed_ip binding extra_dhcp_option segments timeouts
	root_block_device ebs_block_device ephemeral_block_device network_interface network_interfaces launch_template filter
	block_device_mappings ebs instance_market_options capacity_reservation_specification cpu_options metadata_options
	boot_disk initialize_params attached_disk scratch_disk access_config guest_accelerator scheduling service_account disk
	allocation_pools compute_config compute_resources instance_refresh mixed_instances_policy placement policies warm_pool
	primary_network_interface secondary_network_interface node_affinities reservation_affinity stateful_disk target_size
	update_policy version`)

var kubernetesMaps = words("labels annotations limits requests match_labels node_selector hard data binary_data parameters manifest")

// IsBlock reports whether an object of this name is a nested block.
func IsBlock(kind, name string) bool {
	if strings.HasPrefix(kind, "kubernetes_") {
		return kind != "kubernetes_manifest" && !slices.Contains(kubernetesMaps, name)
	}
	return slices.Contains(nestedBlocks, name)
}

// Unwrap takes the types off the attributes of a raw state that have them.
func Unwrap(kind string, attributes map[string]any) {
	described, _ := lookUp(kind)
	for _, name := range described.wrapped {
		if typed, is := attributes[name].(map[string]any); is {
			attributes[name] = typed["value"]
		}
	}
}

func sameHash(written, stored string) bool {
	sum := sha1.Sum([]byte(written))
	return hex.EncodeToString(sum[:]) == stored
}

func sameTrimmed(written, stored string) bool {
	return strings.TrimSpace(written) == strings.TrimSpace(stored)
}
