# Each instance sets the one argument that its key names, until var.removed is true.
terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "removed" { type = bool }

locals { set = !var.removed }

resource "openstack_networking_network_v2" "base" { name = "base" }

resource "openstack_networking_subnet_v2" "base" {
  network_id = openstack_networking_network_v2.base.id
  cidr       = "10.1.0.0/24"
}

resource "openstack_compute_instance_v2" "server" {
  for_each = toset([
    "nothing",
    "config_drive",
    "availability_zone_hints",
    "availability_zone",
    "metadata",
    "power_state",
    "security_groups",
    "user_data",
    "scheduler_hints",
  ])

  name        = each.key
  flavor_name = "czar"
  image_name  = "debian"
  network { name = "private" }

  config_drive            = local.set && each.key == "config_drive" ? true : null
  availability_zone_hints = local.set && each.key == "availability_zone_hints" ? "nova" : null
  availability_zone       = local.set && each.key == "availability_zone" ? "nova" : null
  metadata                = local.set && each.key == "metadata" ? { a = "b" } : null
  power_state             = local.set && each.key == "power_state" ? "shutoff" : null
  security_groups         = local.set && each.key == "security_groups" ? ["default"] : null
  user_data               = local.set && each.key == "user_data" ? "a" : null

  dynamic "scheduler_hints" {
    for_each = local.set && each.key == "scheduler_hints" ? [1] : []
    content { additional_properties = { a = "b" } }
  }
}

resource "openstack_compute_instance_v2" "device" {
  for_each = toset(["nothing", "disk_bus"])

  name         = each.key
  flavor_name  = "czar"
  image_name   = "debian"
  network_mode = "none"

  block_device {
    source_type      = "volume"
    destination_type = "volume"
    uuid             = openstack_blockstorage_volume_v3.boot[each.key].id
    disk_bus         = local.set && each.key == "disk_bus" ? "virtio" : null
  }
}

resource "openstack_blockstorage_volume_v3" "boot" {
  for_each = toset(["nothing", "disk_bus"])

  size     = 20
  image_id = var.image_id
}

variable "image_id" { type = string }

resource "openstack_blockstorage_volume_v3" "volume" {
  for_each = toset([
    "nothing",
    "name",
    "metadata",
    "volume_retype_policy",
    "scheduler_hints",
  ])

  size = 1

  name                 = local.set && each.key == "name" ? "a" : null
  metadata             = local.set && each.key == "metadata" ? { a = "b" } : null
  volume_retype_policy = local.set && each.key == "volume_retype_policy" ? "on-demand" : null

  dynamic "scheduler_hints" {
    for_each = local.set && each.key == "scheduler_hints" ? [1] : []
    content { additional_properties = { a = "b" } }
  }
}

resource "openstack_networking_port_v2" "port" {
  for_each = toset([
    "nothing",
    "no_fixed_ip",
    "no_security_groups",
    "device_owner",
    "value_specs",
    "tags",
    "fixed_ip",
  ])

  network_id = openstack_networking_subnet_v2.base.network_id

  no_fixed_ip        = local.set && each.key == "no_fixed_ip" ? true : null
  no_security_groups = local.set && each.key == "no_security_groups" ? true : null
  device_owner       = local.set && each.key == "device_owner" ? "a" : null
  value_specs        = local.set && each.key == "value_specs" ? { admin_state_up = true } : null
  tags               = local.set && each.key == "tags" ? ["a"] : null

  dynamic "fixed_ip" {
    for_each = local.set && each.key == "fixed_ip" ? [1] : []
    content { subnet_id = openstack_networking_subnet_v2.base.id }
  }
}

resource "openstack_networking_subnet_v2" "subnet" {
  for_each = toset([
    "nothing",
    "enable_dhcp",
    "dns_nameservers",
    "description",
  ])

  network_id = openstack_networking_network_v2.base.id
  cidr       = "10.2.${length(each.key)}.0/24"

  enable_dhcp     = local.set && each.key == "enable_dhcp" ? false : null
  dns_nameservers = local.set && each.key == "dns_nameservers" ? ["10.0.0.2"] : null
  description     = local.set && each.key == "description" ? "a" : null
}

resource "openstack_networking_secgroup_v2" "group" {
  for_each = toset([
    "nothing",
    "delete_default_rules",
    "description",
  ])

  name = each.key

  delete_default_rules = local.set && each.key == "delete_default_rules" ? true : null
  description          = local.set && each.key == "description" ? "a" : null
}
