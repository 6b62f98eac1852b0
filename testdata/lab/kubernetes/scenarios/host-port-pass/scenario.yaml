summary: Two replicas want TCP port 8443 of their node. On one of the two nodes, a pod holds UDP port 8443.
