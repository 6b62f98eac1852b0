variable "broken" { default = false }

resource "terraform_data" "kept" { input = "same" }

resource "terraform_data" "updated" { input = "old" }

resource "terraform_data" "deleted" { input = terraform_data.kept.id }

resource "terraform_data" "replaced" { triggers_replace = 1 }

resource "terraform_data" "replaced_first" {
  count            = 2
  triggers_replace = 1
  lifecycle { create_before_destroy = true }
}

resource "terraform_data" "old_name" { input = "moved" }

resource "terraform_data" "forgotten" {}

resource "terraform_data" "half_replaced" {
  triggers_replace = var.broken
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = var.broken ? "false" : "true" }
}
