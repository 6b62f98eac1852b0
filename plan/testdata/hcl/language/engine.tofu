resource "terraform_data" "enabled" {
  lifecycle { enabled = var.workers > 1 }
}
resource "terraform_data" "disabled" {
  lifecycle { enabled = false }
}
resource "terraform_data" "overridden" {
  count = 1
  input = [terraform_data.disabled == null, terraform_data.enabled.id]
}
