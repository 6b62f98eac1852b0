description: >-
  A server is replaced with create_before_destroy while the quota of 1 instance is full.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
quotas:
  nova: {instances: 1}
