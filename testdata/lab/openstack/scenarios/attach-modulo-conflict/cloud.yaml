description: >-
  Three servers, volumes and attachments look paired one to one, but count.index % 2 gives the first
  volume to two servers.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
