terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "c3" { type = number }

variable "c4" { type = number }

data "openstack_images_image_v2" "debian" { name = "debian" }

resource "openstack_compute_instance_v2" "c3" {
  count = var.c3

  name        = "c3-${count.index}"
  flavor_name = "c3"

  network { name = "private" }

  image_id = data.openstack_images_image_v2.debian.id
}

resource "openstack_compute_instance_v2" "c4" {
  count = var.c4

  name        = "c4-${count.index}"
  flavor_name = "c4"

  network { name = "private" }

  image_id = data.openstack_images_image_v2.debian.id
}
