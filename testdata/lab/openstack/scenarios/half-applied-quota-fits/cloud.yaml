description: >-
  A first apply with a flavor too large for the host left two tainted servers in ERROR, which fill
  the quota. The plan replaces them with a flavor that fits.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
  - {name: huge, vcpus: 2, ram_mb: 4096, disk_gb: 1000}
quotas:
  nova: {instances: 2}
first_apply: {fails: true}
