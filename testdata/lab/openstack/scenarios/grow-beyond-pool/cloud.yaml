description: >-
  A volume of 60 GiB grows to 120 in a thick pool of 100. The apply reports success all the same; the
  recorded remedy, a plain apply followed by a plan, shows that the volume did not grow.
pools:
  - {name: pool1, capacity_gb: 100}
remedies:
  - {kind: batch, steps: [{targets: []}]}
