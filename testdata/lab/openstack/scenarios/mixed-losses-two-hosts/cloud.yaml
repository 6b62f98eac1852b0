description: Random; servers of [1, 1, 1, 1, 2, 2, 6, 6] cores on hosts of [8, 6].
order_dependent: false
hosts:
- {name: cmp1, vcpus: 8}
- {name: cmp2, vcpus: 6}
flavors:
- {name: c6, vcpus: 6, ram_mb: 1024}
- {name: c1, vcpus: 1, ram_mb: 1024}
- {name: c2, vcpus: 2, ram_mb: 1024}
quotas:
  nova: {instances: -1, cores: -1, ram: -1}
  cinder: {volumes: -1}
