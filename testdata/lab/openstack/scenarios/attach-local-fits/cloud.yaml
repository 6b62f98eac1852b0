description: >-
  A local maps each of two servers to its own volume, for attachments made with for_each.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
