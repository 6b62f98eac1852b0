description: >-
  A thin pool of 100 GiB may be subscribed twice over, and 120 GiB are provisioned. This asks for 80
  more.
pools:
  - {name: pool1, capacity_gb: 100, thin: true, over_subscription_ratio: 2.0}
volumes:
  - {name: old, count: 2, size_gb: 60}
