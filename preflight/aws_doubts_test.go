package preflight_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
)

func awsDeny[T any](sections func(*cloud.AWS) map[string]cloud.Section[T], key string) func(*cloud.AWS) {
	return func(a *cloud.AWS) { sections(a)[key] = cloud.Section[T]{Status: cloud.Denied} }
}

func awsDenyType(name string) func(*cloud.AWS) {
	return awsDeny(func(a *cloud.AWS) map[string]cloud.Section[*cloud.AWSInstanceType] { return a.InstanceTypes }, name)
}

func TestAWSUnknownIsNoPass(t *testing.T) {
	const unsure, invalid = "incomplete ?quota-exceeded", "incomplete ?invalid-volume"
	stopped := awsEditInstance(func(i *cloud.AWSInstance) { i.State = "stopped" })
	two := []awsChange{awsAttach("x", "vol-1", "i-1", "/dev/sdf"), awsAttach("y", "vol-2", "i-1", "/dev/sdg")}
	runAWSCases(t,
		awsTry("a start of an unread type", unsure, awsNew("aws_ec2_instance_state.s", "instance_id=i-1 state=running"), stopped, awsDenyType("m5.large")),
		awsTry("a resize of what is gone", "fail not-found", awsChange{"aws_instance.app", "update", "id=i-9 instance_type=m5.large", "instance_type=m7i.large"}),
		awsTry("a volume that is gone frees nothing", "fail quota-exceeded",
			awsChange{"aws_ebs_volume.data", "delete,create", "id=vol-9 type=gp3 size=24", awsVolume("type=gp3 size=1001").after}),
		awsTry("an unknown throughput", invalid, awsVolume("type=gp3 throughput=?")),
		awsTry("an unknown snapshot", invalid, awsVolume("snapshot_id=?")),
		awsTry("an unknown Multi-Attach on gp3", invalid, awsVolume("type=gp3 multi_attach_enabled=?")),
		awsTry("unknown market options", unsure, awsServer("instance_market_options=?")),
		awsTry("unknown interfaces", "incomplete ?attachment-limit", awsServer("network_interface=?")),
		awsTry("an interface that may take the last slot", "incomplete ?attachment-limit", two, awsNew("aws_network_interface_attachment.n", "instance_id=?")),
		awsTry("one that cannot", "pass", two[0], awsNew("aws_network_interface_attachment.n", "instance_id=?")),
		awsTry("another provider's instance", "incomplete ?not-modelled", awsNew("awscc_ec2_instance.x", "")),
		awsTry("EKS Auto Mode", "incomplete ?not-modelled", awsNew("aws_eks_cluster.c", `compute_config=[{"enabled":true}]`)),
		awsTry("a plain EKS cluster", "pass", awsNew("aws_eks_cluster.c", "")),
		awsTry("a refresh that a trigger starts", "incomplete ?not-modelled", awsChange{"aws_autoscaling_group.g", "update",
			`min_size=1 desired_capacity=1 tag=[{"value":"a"}]`, `min_size=1 tag=[{"value":"b"}] instance_refresh=[{"triggers":["tag"]}]`}),
	)
}

func TestAWSAGuessIsNoFail(t *testing.T) {
	const unsure, racing = "incomplete ?quota-exceeded", "risk quota-exceeded"
	over := []awsChange{awsServer("instance_type=c5.3xlarge"), awsNew("aws_instance.more", "%s", awsServer("").after)}
	replace := func(after string) awsChange {
		return awsChange{"aws_instance.app", "delete,create", "id=i-1", awsServer(after).after}
	}
	bigRoot := replace(`root_block_device=[{"volume_size":1008}]`)
	denyInstance := awsDeny(func(a *cloud.AWS) map[string]cloud.Section[*cloud.AWSInstance] { return a.Instances }, "i-1")
	denyRoot := awsDeny(func(a *cloud.AWS) map[string]cloud.Section[*cloud.AWSVolume] { return a.Volumes }, "vol-root1")
	lowQuota := func(a *cloud.AWS) { a.Quotas["ec2/L-1216C47A"] = cloud.Known(cloud.AWSQuota{Value: 4}) }
	runAWSCases(t,
		awsTry("a replace frees its vCPUs", "pass", replace(""), lowQuota),
		awsTry("also if its instance is unread", unsure, replace(""), lowQuota, denyInstance),
		awsTry("or its type", unsure, replace(""), lowQuota, awsOfType("m4.large", 1), awsDenyType("m4.large")),
		awsTry("a replace frees its root", "pass", bigRoot),
		awsTry("also if the root is unread", unsure, bigRoot, denyRoot),
		awsTry("a node group that goes may make room", racing, over, awsChange{"aws_eks_node_group.n", "delete", "id=n", ""}),
		awsTry("so may a group of unknown size", "risk ?quota-exceeded quota-exceeded", over,
			awsChange{"aws_autoscaling_group.g", "update", "desired_capacity=2", "desired_capacity=?"}),
		awsTry("an increase of unknown size", racing, over, awsNew("aws_servicequotas_service_quota.q", "service_code=ec2 quota_code=L-1216C47A value=?")),
		awsTry("an unknown tenancy", unsure, awsServer("instance_type=c5.4xlarge tenancy=?")),
		awsTry("an unknown power state", unsure, over[0], awsNew("aws_ec2_instance_state.s", "instance_id=i-1 state=?"),
			awsEditInstance(func(i *cloud.AWSInstance) { i.State = "stopped" })),
		awsTry("a template of unknown name", unsure, awsNew("aws_launch_template.t", "name=?"), awsServer(`launch_template=[{"name":"web"}]`)),
		awsTry("a zone that the plan opts in to", "incomplete ?not-found", awsVolume("availability_zone=z"), awsNew("aws_ec2_availability_zone_group.z", "")),
	)
}

// withState loads HCL with a state, whose objects are "TYPE.NAME ATTRIBUTES".
func withState(t *testing.T, source string, objects ...string) *plan.Plan {
	t.Helper()
	var resources []string
	for _, object := range objects {
		address, attributes, _ := strings.Cut(object, " ")
		kind, name, _ := strings.Cut(address, ".")
		resources = append(resources, fmt.Sprintf(`{"mode": "managed", "type": %q, "name": %q, "instances": [{"attributes": {%s}}]}`, kind, name, attributes))
	}
	state := `{"version": 4, "resources": [` + strings.Join(resources, ",") + "]}"
	return awsFolder(t, map[string][]byte{"main.tf": []byte(source), "terraform.tfstate": []byte(state)})
}

func TestAWSStateIsComparedWithTheCloud(t *testing.T) {
	p := withState(t, `
resource "aws_instance" "app" { instance_type = "m5.large" }
resource "aws_ebs_volume" "data" { size = 8 }
resource "aws_volume_attachment" "data" {
  instance_id = aws_instance.app.id
  volume_id   = aws_ebs_volume.data.id
}
resource "aws_autoscaling_group" "g" {}`,
		`aws_instance.app "id": "i-1", "instance_type": "m5.large"`, `aws_ebs_volume.data "id": "vol-1", "size": 8, "type": "gp3"`,
		`aws_volume_attachment.data "id": "vai-1", "instance_id": "i-1", "volume_id": "vol-1"`, `aws_autoscaling_group.g "id": "g"`)
	for says, edit := range map[string]func(*cloud.AWS){
		"":                                   func(*cloud.AWS) {},
		"the state holds aws_instance.app":   awsEditInstance(func(i *cloud.AWSInstance) { i.State = "terminated" }),
		"the state holds aws_ebs_volume":     func(a *cloud.AWS) { delete(a.Volumes, "vol-1") },
		"the state holds aws_volume_attachm": func(a *cloud.AWS) { a.Volumes["vol-1"].Data.Attachments = nil },
		"instance_type of aws_instance.app":  awsOfType("m4.large", 1),
		"size of aws_ebs_volume.data":        func(a *cloud.AWS) { a.Volumes["vol-1"].Data.SizeGiB++ },
		"could not be read":                  func(a *cloud.AWS) { a.Instances["i-1"] = cloud.Section[*cloud.AWSInstance]{Status: cloud.Denied} },
	} {
		account, want := awsAccount(), "incomplete ?plan-incomplete"
		awsHeld("vol-1", "i-1", "/dev/sdf")(account)
		if edit(account); says == "" {
			want = "pass"
		}
		result := awsCheck(t, account, p)
		if got := awsOutcome(result); got != want || !strings.Contains(fmt.Sprint(result.Unchecked), says) ||
			!slices.ContainsFunc(result.Assumptions, func(a string) bool { return strings.HasPrefix(a, "aws_autoscaling_group.g exists") }) {
			t.Errorf("want %q with %q, got %q: %v %v", want, says, got, result.Unchecked, result.Assumptions)
		}
	}
}
