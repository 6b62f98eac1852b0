package schema

import (
	"regexp"
	"strings"
)

// What this table and google say was compared with plans of the AWS provider 6.46
// and the Google provider 7.33.
var aws = map[string]resource{
	"aws_instance": {
		inPlace: words(`instance_type tags volume_tags vpc_security_group_ids iam_instance_profile monitoring source_dest_check
			disable_api_termination disable_api_stop instance_initiated_shutdown_behavior metadata_options credit_specification
			secondary_private_ips user_data user_data_base64 user_data_replace_on_change
			root_block_device.volume_size root_block_device.volume_type root_block_device.iops root_block_device.throughput
			root_block_device.delete_on_termination root_block_device.tags ebs_block_device.tags`),
		replaces: words(`ami availability_zone subnet_id key_name private_ip associate_public_ip_address security_groups
			ebs_optimized hibernation tenancy placement_group instance_market_options network_interface ephemeral_block_device
			root_block_device.encrypted root_block_device.kms_key_id`),
		// ebs_block_device is in neither list: the provider acts on only some changes of it.
		defaults: map[string]any{"user_data": nil},
		same:     map[string]func(written, stored string) bool{"user_data": sameHash},
		effect: func(path string, before, arguments map[string]any) Effect {
			if strings.HasPrefix(path, "user_data") && path != "user_data_replace_on_change" && arguments["user_data_replace_on_change"] == true {
				// Older providers fill in user data that is left out.
				if arguments[path] == nil {
					return Untold
				}
				return Replaces
			}
			if kind, known := arguments[path].(string); path == "instance_type" && known && armType.MatchString(kind) != armType.MatchString(text(before[path])) {
				return Replaces
			}
			return None
		},
	},
	"aws_ebs_volume": {
		inPlace:  words("size type iops throughput tags final_snapshot"),
		replaces: words("availability_zone encrypted kms_key_id multi_attach_enabled outpost_arn snapshot_id"),
		defaults: map[string]any{"multi_attach_enabled": false},
	},
	"aws_volume_attachment": {
		inPlace:  words("force_detach skip_destroy stop_instance_before_detaching"),
		replaces: words("device_name instance_id volume_id"),
	},
	"aws_eip":    {inPlace: words("instance network_interface associate_with_private_ip tags"), replaces: words("domain address public_ipv4_pool")},
	"aws_vpc":    {inPlace: words("enable_dns_hostnames enable_dns_support tags"), replaces: words("cidr_block")},
	"aws_subnet": {inPlace: words("map_public_ip_on_launch tags"), replaces: words("vpc_id cidr_block availability_zone availability_zone_id")},
}

// armType matches the instance types that run on Arm. An instance cannot change
// its architecture in place.
var armType = regexp.MustCompile(`^(a1\.|[a-z]+\d+g|[a-z0-9]+-gb\d|mac2|mac-m)`)
