description: >-
  Two calls of a module make two servers each with for_each, on a host that holds three. The calls
  are written in JSON syntax.
hosts:
  - {name: cmp1, vcpus: 6}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
