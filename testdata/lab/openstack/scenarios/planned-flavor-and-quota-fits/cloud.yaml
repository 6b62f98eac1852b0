description: >-
  An administrator's provider creates the flavor and raises the quota from 1 to 2 instances, before
  the member's 2 servers.
hosts:
  - {name: cmp1}
quotas:
  nova: {instances: 1}
