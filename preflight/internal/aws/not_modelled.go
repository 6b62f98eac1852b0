package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
EKS node groups, EMR, fleets, Batch, Beanstalk, CloudFormation and the like
launch instances through another service. So do Auto Scaling groups with mixed
instances, a launch configuration, a warm pool or an instance refresh. What they
take is not worked out, so a plan that creates or changes one cannot pass.`}

// unmodelled maps resource types to what takes instances on their behalf.
var unmodelled = map[string]string{
	"aws_eks_node_group":                 "EKS",
	"aws_emr_cluster":                    "EMR",
	"aws_emr_instance_group":             "EMR",
	"aws_emr_instance_fleet":             "EMR",
	"aws_spot_fleet_request":             "a Spot Fleet",
	"aws_ec2_fleet":                      "an EC2 Fleet",
	"aws_batch_compute_environment":      "Batch",
	"aws_elastic_beanstalk_environment":  "Elastic Beanstalk",
	"aws_cloudformation_stack":           "CloudFormation",
	"aws_cloud9_environment_ec2":         "Cloud9",
	"aws_opsworks_instance":              "OpsWorks",
	"aws_ec2_capacity_reservation":       "a Capacity Reservation",
	"aws_ec2_capacity_block_reservation": "a Capacity Block",
	"aws_ec2_host":                       "a Dedicated Host",
	"aws_ebs_volume_copy":                "a volume copy",
}

func checkUnmodelled(c *model.Check) {
	for _, instance := range c.Instances {
		through := unmodelled[instance.Address.Type]
		if through == "" || instance.Address.Data || !instance.Action.Creates() && !reshapes(instance) {
			continue
		}
		if kind := instance.After.Get("compute_resources").First().Get("type").Text(); kind != "FARGATE" && kind != "FARGATE_SPOT" {
			skip(c, instance, through)
		}
	}
}

func reshapes(instance *model.Instance) bool {
	return instance.Action == plan.Update && slices.ContainsFunc(instance.After.Keys(), func(name string) bool {
		return name != "tags" && name != "tags_all" && differs(instance.Before.Get(name), instance.After.Get(name))
	})
}

func skip(c *model.Check, instance *model.Instance, through string) {
	c.Unchecked(model.NotModelled, fmt.Sprintf("%s consumes through %s, which tffit cannot see into", instance.Address.Resource(), through),
		"allow for it by hand, and accept it with --allow-unchecked "+model.NotModelled, instance)
}
