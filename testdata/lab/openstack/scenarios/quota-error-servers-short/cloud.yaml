description: >-
  Two servers outside the configuration never got a host and are in ERROR, but they hold the whole
  quota of 2 instances.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
  - {name: huge, vcpus: 2, ram_mb: 4096, disk_gb: 1000}
servers:
  - {name: stuck, count: 2, flavor: huge, state: unscheduled}
quotas:
  nova: {instances: 2}
