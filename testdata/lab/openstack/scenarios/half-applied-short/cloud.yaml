description: >-
  Two hosts hold one server each. A first apply of 4 left two tainted servers in ERROR that never
  got a host, and the plan repeats it. Destroying those two frees nothing.
hosts:
  - {name: cmp, count: 2, vcpus: 3}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
first_apply: {fails: true, parallelism: 10}
