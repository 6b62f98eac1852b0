description: >-
  A data disk has boot_index -1, and the root disk leaves it out.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
