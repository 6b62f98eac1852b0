description: >-
  An anti-affinity group outside the configuration has members on two hosts, of 3. One more joins.
hosts:
  - {name: cmp, count: 3}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
server_groups:
  - {name: spread, policy: anti-affinity}
servers:
  - {name: first, flavor: node, group: spread, host: cmp1}
  - {name: second, flavor: node, group: spread, host: cmp2}
