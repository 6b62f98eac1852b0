description: Random; servers of [3, 3, 3, 3, 4, 4, 4] cores on hosts of [6, 8, 6].
order_dependent: false
hosts:
- {name: cmp1, vcpus: 6}
- {name: cmp2, vcpus: 8}
- {name: cmp3, vcpus: 6}
flavors:
- {name: c3, vcpus: 3, ram_mb: 1024}
- {name: c4, vcpus: 4, ram_mb: 1024}
quotas:
  nova: {instances: -1, cores: -1, ram: -1}
  cinder: {volumes: -1}
