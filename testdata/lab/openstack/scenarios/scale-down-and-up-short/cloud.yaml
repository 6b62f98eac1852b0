description: >-
  On a full host, blue goes from 2 servers to 1 and green from 0 to 2. Green depends on blue, so it
  waits for the destroy.
hosts:
  - {name: cmp1, vcpus: 4}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
