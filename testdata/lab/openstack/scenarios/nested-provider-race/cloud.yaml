description: >-
  A host has two cards that hold one server each, and 2 are created at once. Nova claims only a
  host's first candidate, so both may go for the same card.
order_dependent: true
hosts:
  - name: cmp1
    children: [{name: card, count: 2, resources: {CUSTOM_SLICE: 3}}]
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096, extra_specs: {"resources:CUSTOM_SLICE": 2}}
