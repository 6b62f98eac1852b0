layered = "b.auto"
