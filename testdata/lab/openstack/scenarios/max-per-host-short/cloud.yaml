description: >-
  An anti-affinity group allows two members on a host, and there is one host. Two are created, then
  a third.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
