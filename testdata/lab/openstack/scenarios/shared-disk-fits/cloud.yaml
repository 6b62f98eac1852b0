description: >-
  Two hosts without disks share one provider of 100 GiB, which holds two 40 GiB servers. This asks
  for 2.
hosts:
  - {name: cmp, count: 2, disk_gb: 0}
shared_disks:
  - {name: nfs, hosts: [cmp1, cmp2], disk_gb: 100}
flavors:
  - {name: node, vcpus: 2, ram_mb: 4096, disk_gb: 40}
