description: >-
  A module puts three servers in an anti-affinity group through a dynamic block, which plan JSON
  does not describe. There are two hosts.
hosts:
  - {name: cmp, count: 2}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
