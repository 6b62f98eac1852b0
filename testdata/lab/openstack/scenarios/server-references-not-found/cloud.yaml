description: >-
  Four servers each name one thing that does not exist: an image, a network, a zone and a key pair.
  A fifth names all four rightly.
hosts:
  - {name: cmp1, zone: east}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
key_pairs:
  - {name: deploy}
