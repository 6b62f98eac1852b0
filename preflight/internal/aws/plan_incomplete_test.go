package aws_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestStateIsComparedWithTheCloud(t *testing.T) {
	p := ruletest.WithState(`
resource "aws_instance" "app" { instance_type = "m5.large" }
resource "aws_ebs_volume" "data" { size = 8 }
resource "aws_volume_attachment" "data" {
  instance_id = aws_instance.app.id
  volume_id   = aws_ebs_volume.data.id
}
resource "aws_autoscaling_group" "g" {}`,
		`aws_instance.app "id": "i-1", "instance_type": "m5.large"`, `aws_ebs_volume.data "id": "vol-1", "size": 8, "type": "gp3"`,
		`aws_volume_attachment.data "id": "vai-1", "instance_id": "i-1", "volume_id": "vol-1"`, `aws_autoscaling_group.g "id": "g"`)(t)
	for says, edit := range map[string]func(*cloud.AWS){
		"":                                   func(*cloud.AWS) {},
		"the state holds aws_instance.app":   editInstance(func(i *cloud.AWSInstance) { i.State = "terminated" }),
		"the state holds aws_ebs_volume":     func(a *cloud.AWS) { delete(a.Volumes, "vol-1") },
		"the state holds aws_volume_attachm": func(a *cloud.AWS) { a.Volumes["vol-1"].Data.Attachments = nil },
		"instance_type of aws_instance.app":  ofType("m4.large", 1),
		"size of aws_ebs_volume.data":        func(a *cloud.AWS) { a.Volumes["vol-1"].Data.SizeGiB++ },
		"could not be read":                  func(a *cloud.AWS) { a.Instances["i-1"] = cloud.Section[*cloud.AWSInstance]{Status: cloud.Denied} },
	} {
		account, want := newAccount(), "incomplete plan-incomplete?"
		holding("vol-1", "i-1", "/dev/sdf")(account)
		if edit(account); says == "" {
			want = "pass"
		}
		ruletest.Expect(t, judge(t, account, p), want, says)
	}
}

func TestAGroupMayHaveShrunkSinceItsState(t *testing.T) {
	beside := func(size string) ruletest.Input {
		return ruletest.WithState(`
			resource "aws_autoscaling_group" "g" {}
			resource "aws_instance" "app" {
				ami           = "ami-1"
				instance_type = "m5.large"
			}`, `aws_autoscaling_group.g "id": "g", "launch_template": [{"id": "lt-1"}], "desired_capacity": `+size)
	}
	harness.Run(t, []ruletest.Case[*cloud.AWS]{
		{Name: "there is room to grow back", Input: beside("5"), Want: "pass"},
		{Name: "there is not", Input: beside("6"), Want: "incomplete quota-exceeded?", Says: "may have fewer instances"},
	})
}
