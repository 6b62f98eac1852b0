package aws

import "github.com/tffit/tffit/preflight/internal/model"

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
EKS node groups, EMR, fleets, Batch, Beanstalk, CloudFormation and the like
launch instances through another service. So do Auto Scaling groups with mixed
instances, a launch configuration, a warm pool or an instance refresh. What they
take is not worked out, so a plan that creates or changes one cannot pass.`}

var unmodelled = model.Unmodelled{
	"aws_eks_node_group":                     "EKS",
	"aws_emr_cluster":                        "EMR",
	"aws_emr_instance_group":                 "EMR",
	"aws_emr_instance_fleet":                 "EMR",
	"aws_spot_fleet_request":                 "a Spot Fleet",
	"aws_ec2_fleet":                          "an EC2 Fleet",
	"aws_batch_compute_environment":          "Batch",
	"aws_elastic_beanstalk_environment":      "Elastic Beanstalk",
	"aws_cloudformation_stack":               "CloudFormation",
	"aws_cloud9_environment_ec2":             "Cloud9",
	"aws_opsworks_instance":                  "OpsWorks",
	"aws_ec2_capacity_reservation":           "a Capacity Reservation",
	"aws_ec2_capacity_block_reservation":     "a Capacity Block",
	"aws_ec2_host":                           "a Dedicated Host",
	"aws_ebs_volume_copy":                    "a volume copy",
	"aws_imagebuilder_image":                 "Image Builder",
	"aws_servicecatalog_provisioned_product": "Service Catalog",
	"aws_cloudformation_stack_set_instance":  "CloudFormation",
	"aws_cloudformation_stack_instances":     "CloudFormation",
	"aws_cloudcontrolapi_resource":           "Cloud Control",
	"awscc_ec2_instance":                     "Cloud Control",
	"awscc_ec2_volume":                       "Cloud Control",
	"awscc_ec2_volume_attachment":            "Cloud Control",
	"awscc_eks_nodegroup":                    "Cloud Control",
	"awscc_autoscaling_auto_scaling_group":   "Cloud Control",
}

// checkUnmodelled passes over Fargate, which takes none of the account's instances.
func checkUnmodelled(c *model.Check) {
	taking, _ := unmodelled.Changing(c.Apply)
	for _, instance := range taking {
		if kind := instance.After.Get("compute_resources").First().Get("type").Text(); kind != "FARGATE" && kind != "FARGATE_SPOT" {
			c.Skip(instance, unmodelled[instance.Address.Type])
		}
	}
	for _, instance := range c.Instances {
		mode := instance.After.Get("compute_config")
		if enabled := mode.First().Get("enabled"); instance.Is("aws_eks_cluster") && (enabled.True() || enabled.Pending() && !enabled.Hidden()) &&
			model.Differs(instance.Before.Get("compute_config"), mode) {
			c.Skip(instance, "EKS Auto Mode")
		}
	}
}

// unseenFrees returns what the unmodelled resources may give back of a quota.
func (t *target) unseenFrees(used int64) model.Claims {
	_, freeing := unmodelled.Changing(t.check.Apply)
	return model.MayFree(used, freeing...)
}
