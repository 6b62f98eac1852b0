description: >-
  Two servers move to a new address and a third joins them, on a host and a quota that hold three.
hosts:
  - {name: cmp1, vcpus: 6}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
quotas:
  nova: {instances: 3}
