description: >-
  A server is replaced whose managed boot volume has delete_on_termination, so the volume goes with
  the old server.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
