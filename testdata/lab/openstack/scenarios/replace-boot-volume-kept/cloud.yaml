description: >-
  A server is replaced and boots again from its managed volume, which the old server releases.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
