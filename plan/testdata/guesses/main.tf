variable "flag" { default = true }

resource "terraform_data" "single" {}

resource "terraform_data" "one" { count = 1 }

resource "terraform_data" "two" { count = 2 }

resource "terraform_data" "conditional" { input = var.flag ? terraform_data.single.id : "other" }

resource "terraform_data" "unknown_condition" {
  input = terraform_data.one[0].id == "x" ? terraform_data.single.id : "other"
}

resource "terraform_data" "by_index" {
  count = 2
  input = count.index == 0 ? terraform_data.single.id : terraform_data.single.output
}

resource "terraform_data" "first_of_one" { input = element(terraform_data.one[*].id, 0) }

resource "terraform_data" "first_of_two" { input = element(terraform_data.two[*].id, 0) }

resource "terraform_data" "joined" { input = join("", terraform_data.one[*].id) }
