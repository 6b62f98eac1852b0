description: >-
  No volume may exceed 50 GiB. Two of 50 GiB are allowed, and one of 51 is not.
quotas:
  cinder: {per_volume_gigabytes: 50}
