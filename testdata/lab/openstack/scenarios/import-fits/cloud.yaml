description: >-
  A volume that already counts against the quota of 2 is imported, and one more is created.
volumes:
  - {name: old, size_gb: 10}
quotas:
  cinder: {volumes: 2}
