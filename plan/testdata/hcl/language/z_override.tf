locals { overridden = "override" }
resource "terraform_data" "overridden" { count = 2 }
