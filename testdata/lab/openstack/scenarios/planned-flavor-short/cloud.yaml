description: >-
  The plan creates a flavor of which the host holds one server, and asks for 2.
hosts:
  - {name: cmp1, vcpus: 3}
