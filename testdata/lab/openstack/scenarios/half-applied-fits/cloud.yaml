description: >-
  Two hosts hold one server each. A first apply of 2 + 2 left the last two tainted in ERROR, and the
  plan lowers their count to 0.
hosts:
  - {name: cmp, count: 2, vcpus: 3}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
first_apply: {fails: true, parallelism: 10}
