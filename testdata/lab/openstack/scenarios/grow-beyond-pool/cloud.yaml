description: >-
  A volume of 60 GiB grows to 120 in a thick pool of 100.
pools:
  - {name: pool1, capacity_gb: 100}
