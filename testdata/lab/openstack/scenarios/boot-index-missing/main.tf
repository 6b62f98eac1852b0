terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

data "openstack_images_image_v2" "debian" { name = "debian" }

resource "openstack_compute_instance_v2" "node" {
  name        = "node"
  flavor_name = "node"
  image_id    = data.openstack_images_image_v2.debian.id

  network { name = "private" }

  block_device {
    source_type      = "blank"
    destination_type = "volume"
    volume_size      = 1
    boot_index       = -1
  }
}
