description: >-
  A local maps servers to volumes for attachments made with for_each, and gives one volume to both
  servers.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
