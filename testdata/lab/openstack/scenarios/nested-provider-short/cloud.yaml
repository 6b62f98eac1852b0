description: >-
  A host has two cards of 3 units, each a child provider. A server takes 2 units from one card, so 6
  units hold two servers. This asks for 3, each waiting for the one before.
hosts:
  - name: cmp1
    children: [{name: card, count: 2, resources: {CUSTOM_SLICE: 3}}]
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096, extra_specs: {"resources:CUSTOM_SLICE": 2}}
