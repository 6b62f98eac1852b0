description: The cloud that replies.json was recorded from. It has one of everything that the source reads.
hosts:
  - name: cmp1
    vcpus: 8
    cpu_ratio: 4.0
    reserved_ram_mb: 512
    zone: east
    traits: [CUSTOM_SSD]
    children: [{name: card, resources: {CUSTOM_SLICE: 3}}]
  - {name: full, ram_mb: 4096}
  - {name: diskless, disk_gb: 0, disabled: true}
  - {name: silent, forced_down: true}
shared_disks:
  - {name: nfs, hosts: [diskless], disk_gb: 100}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096}
  - {name: fast, vcpus: 4, ram_mb: 8192, ephemeral_gb: 5, swap_mb: 512, extra_specs: {"trait:CUSTOM_SSD": required}}
images:
  - {name: debian, min_disk_gb: 5, min_ram_mb: 512, properties: {hw_disk_bus: virtio, note: private}}
networks:
  - {name: public, cidr: 203.0.113.0/24, external: true, range: [203.0.113.10, 203.0.113.20]}
  - {name: private, cidr: 10.0.0.0/24, gateway: public}
floating_ips: [{name: old, network: public}]
key_pairs: [{name: deploy}]
pools: [{name: pool1, capacity_gb: 100, reserved_percentage: 10, thin: true, over_subscription_ratio: 2.0}]
volume_types:
  - {name: shared, extra_specs: {multiattach: "<is> True", volume_backend_name: pool1, "vendor:login": private}}
server_groups: [{name: spread, policy: anti-affinity, rules: {max_server_per_host: 2}}]
servers:
  - {name: theirs, flavor: node, project: other, host: full}
  - {name: mine, flavor: node, group: spread, network: private}
volumes:
  - {name: data, size_gb: 10, type: shared, attached_to: [mine]}
  - {name: theirs, size_gb: 5, project: other}
quotas: {nova: {cores: 8}, cinder: {gigabytes_shared: 50}, neutron: {port: 5}}
unified_limits:
  registered: {servers: 10, "class:VCPU": 20, "class:DISK_GB": 1000}
  project: {"class:DISK_GB": 79}
