resource "aws_instance" "app" {
  ami           = var.ids["image"]
  instance_type = "m5.large"
  subnet_id     = var.ids["subnet-us-east-1a"]
}

resource "aws_volume_attachment" "spare" {
  volume_id   = var.ids["spare"]
  instance_id = aws_instance.app.id
  device_name = "/dev/sdf"
}

resource "aws_ebs_volume" "data" {
  availability_zone = "us-east-1a"
  type              = "gp3"
  size              = 1000
}
