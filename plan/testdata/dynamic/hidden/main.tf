terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

resource "terraform_data" "names" { input = ["private"] }

locals { names = terraform_data.names.output }

resource "openstack_compute_instance_v2" "none" {
  name        = "none"
  flavor_name = "small"
}

resource "openstack_compute_instance_v2" "dynamic" {
  name        = "dynamic"
  flavor_name = "small"

  dynamic "network" {
    for_each = local.names
    content { name = network.value }
  }

  dynamic "block_device" {
    for_each = local.names
    content { source_type = "blank" }
  }
}

resource "openstack_compute_instance_v2" "both" {
  name        = "both"
  flavor_name = "small"

  network { name = "private" }

  dynamic "network" {
    for_each = local.names
    content { name = network.value }
  }
}

resource "openstack_compute_instance_v2" "no_network" {
  name        = "no_network"
  flavor_name = "small"

  network_mode = "none"
}
