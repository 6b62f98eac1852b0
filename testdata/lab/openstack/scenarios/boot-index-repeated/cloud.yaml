description: >-
  A root disk and a data disk both leave boot_index out, so the provider sends 0 for both.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
