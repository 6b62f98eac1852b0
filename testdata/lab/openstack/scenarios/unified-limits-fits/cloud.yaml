description: >-
  Nova enforces unified limits. The registered limit on DISK_GB is 1000, which no compute API shows,
  and the project's own is 80. A second server of 40 GiB is added.
hosts:
  - {name: cmp1}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096, disk_gb: 40}
servers:
  - {name: old, flavor: node}
config:
  nova: {quota: {driver: nova.quota.UnifiedLimitsDriver}}
unified_limits:
  registered: {servers: 10, "class:VCPU": 20, "class:MEMORY_MB": 51200, "class:DISK_GB": 1000,
               server_metadata_items: 128, server_injected_files: 5}
  project: {"class:DISK_GB": 80}
