# Every key of format version 1. Later versions of tffit must still read this
# file, so add a new file beside it and leave this one as it is.
format_version = 1

os_cloud       = "prod"
os_admin_cloud = "prod-reader"
nova_conf      = "nova.conf"
capacity       = "https://cloud.example.org/capacity.json"
snapshot       = "cloud.json"
max_age        = "24h"
timeout        = "5m"
parallelism    = 4
format         = "json"

allow_risk      = true
allow_unchecked = ["no-valid-backend", "stale-snapshot"]
ignore = [
  "no-valid-host:openstack_compute_instance_v2.worker", # hosts are on order
  "quota-exceeded:module.db[\"a,b\"]",
]
