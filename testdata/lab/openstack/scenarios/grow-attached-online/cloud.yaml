description: >-
  An attached volume grows with enable_online_resize.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
