description: >-
  An attachment names a volume id that does not exist, and a volume names a type that does not.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
volume_types:
  - {name: ssd}
