summary: A claim waits for its first consumer, which only the node in zone-b has room for. The free volume is in zone-b.
