terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

resource "openstack_compute_instance_v2" "none" {
  name        = "none"
  flavor_name = "small"
}

resource "openstack_blockstorage_volume_v3" "data" {
  count = 2
  size  = 1
}

resource "openstack_compute_volume_attach_v2" "data" {
  count       = 2
  instance_id = openstack_compute_instance_v2.none.id
  volume_id   = openstack_blockstorage_volume_v3.data[count.index].id
}

locals { address = openstack_compute_instance_v2.none.access_ip_v4 }

output "address" { value = local.address }
