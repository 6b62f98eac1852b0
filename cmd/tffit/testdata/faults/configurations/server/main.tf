variable "servers" {
  default = 1
}

resource "openstack_compute_instance_v2" "node" {
  count       = var.servers
  name        = "node"
  flavor_name = "node"
  image_name  = "debian"

  network {
    name = "private"
  }
}
