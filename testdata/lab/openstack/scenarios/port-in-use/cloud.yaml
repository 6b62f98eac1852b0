description: >-
  A server is added on a port that a running server already holds.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
