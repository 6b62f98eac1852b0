description: >-
  4 members of an anti-affinity group are created at once on 4 empty, roomy hosts.
order_dependent: true
hosts:
  - {name: cmp, count: 4}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
