layered = "tfvars"
