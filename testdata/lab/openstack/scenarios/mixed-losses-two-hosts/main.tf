terraform {
  required_providers {
    openstack = { source = "terraform-provider-openstack/openstack" }
  }
}

variable "c6" { type = number }

variable "c1" { type = number }

variable "c2" { type = number }

data "openstack_images_image_v2" "debian" { name = "debian" }

resource "openstack_compute_instance_v2" "c6" {
  count = var.c6

  name        = "c6-${count.index}"
  flavor_name = "c6"

  network { name = "private" }

  image_id = data.openstack_images_image_v2.debian.id
}

resource "openstack_compute_instance_v2" "c1" {
  count = var.c1

  name        = "c1-${count.index}"
  flavor_name = "c1"

  network { name = "private" }

  image_id = data.openstack_images_image_v2.debian.id
}

resource "openstack_compute_instance_v2" "c2" {
  count = var.c2

  name        = "c2-${count.index}"
  flavor_name = "c2"

  network { name = "private" }

  image_id = data.openstack_images_image_v2.debian.id
}
