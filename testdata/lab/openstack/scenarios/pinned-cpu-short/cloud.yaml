description: >-
  A host has 16 shared CPUs and 4 dedicated ones, which hold two pinned servers. This asks for 3.
hosts:
  - {name: cmp1, pcpus: 4}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096, extra_specs: {"hw:cpu_policy": dedicated}}
