description: >-
  A server on a full host is forgotten with a removed block, which frees nothing for the new one.
hosts:
  - {name: cmp1, vcpus: 2}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
