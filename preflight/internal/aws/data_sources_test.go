package aws_test

import (
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestDataSources(t *testing.T) {
	const text = `
data "aws_availability_zones" "all" { exclude_names = ["EXCLUDED"] }
data "aws_ami" "base" {
  most_recent = true
  owners      = ["self"]
  filter {
    name   = "name"
    values = ["base-*"]
  }
}
data "aws_ebs_volume" "data" {
  filter {
    name   = "tag:Name"
    values = ["data"]
  }
}
resource "aws_instance" "app" {
  ami               = data.aws_ami.base.id
  instance_type     = "m5.large"
  availability_zone = data.aws_availability_zones.all.names[0]
}
resource "aws_volume_attachment" "data" {
  volume_id   = data.aws_ebs_volume.data.id
  instance_id = aws_instance.app.id
  device_name = "/dev/sdf"
}`
	for _, c := range []struct {
		excluded, want string
		volumes        []string
	}{
		{"b", "pass", []string{"vol-1"}},
		{"a", "fail volume-zone-mismatch", []string{"vol-1"}},
		{"b", "incomplete multi-attach-conflict? not-found? volume-not-available? volume-zone-mismatch?", []string{"vol-1", "vol-2"}},
	} {
		account := newAccount()
		account.Searches = known(map[string][]string{
			cloud.AWSSearch{Kind: "zone"}.Key(): {"a", "b"},
			cloud.AWSSearch{Kind: "image", Owners: []string{"self"}, Filters: map[string][]string{"name": {"base-*"}}}.Key(): {"ami-1", "ami-older"},
			cloud.AWSSearch{Kind: "volume", Filters: map[string][]string{"tag:Name": {"data"}}}.Key():                        c.volumes,
		})
		result := judge(t, account, folder(t, map[string][]byte{"main.tf": []byte(strings.Replace(text, "EXCLUDED", c.excluded, 1))}))
		ruletest.Expect(t, result, c.want, "")
	}
}
