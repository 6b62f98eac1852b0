terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

resource "openstack_networking_port_v2" "front" { network_id = "n" }

resource "openstack_networking_floatingip_v2" "front" {
  pool    = "public"
  port_id = openstack_networking_port_v2.front.id
}

resource "openstack_compute_instance_v2" "dynamic" {
  name        = "dynamic"
  flavor_name = "small"

  dynamic "network" {
    for_each = compact([openstack_networking_port_v2.front.id])
    content { port = network.value }
  }
}
