description: >-
  Three volumes are dealt out to two servers by count.index % 2.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
