description: >-
  The project's default group holds 4 rules, a new group brings 2 of its own, and the plan adds 2
  more, one after the other. The quota is 8.
quotas:
  neutron: {security_group_rule: 8}
