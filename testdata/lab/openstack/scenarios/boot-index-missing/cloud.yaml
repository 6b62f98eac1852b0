description: >-
  A server has only a data disk, so the provider drops its image and nothing boots.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
