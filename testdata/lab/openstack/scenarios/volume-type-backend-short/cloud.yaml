description: >-
  A type is tied to a backend of 50 GiB. A volume of 60 GiB of that type fails, while an untyped one
  goes to the large backend.
pools:
  - {name: fast, capacity_gb: 50}
  - {name: large, capacity_gb: 1000}
volume_types:
  - {name: ssd, extra_specs: {volume_backend_name: fast}}
