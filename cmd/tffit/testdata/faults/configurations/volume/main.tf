resource "openstack_blockstorage_volume_v3" "data" {
  size = 1
}
