package aws

import (
	"fmt"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notFound = model.Rule{Name: model.NotFound, Doc: `
A volume, instance, image, snapshot, subnet, network interface, launch template
or zone that a new resource names must exist in its account and region. A
terminated instance does not count, nor does what the same plan destroys.`}

// A kind is a sort of object that a plan can name.
type kind struct{ noun, action, missing string }

var (
	aVolume    = kind{"volume", "DescribeVolumes", "InvalidVolume.NotFound"}
	anInstance = kind{"instance", "DescribeInstances", "InvalidInstanceID.NotFound"}
	anImage    = kind{"image", "DescribeImages", "InvalidAMIID.NotFound"}
	aSnapshot  = kind{"snapshot", "DescribeSnapshots", "InvalidSnapshot.NotFound"}
	aSubnet    = kind{"subnet", "DescribeSubnets", "InvalidSubnetID.NotFound"}
	aCard      = kind{"network interface", "DescribeNetworkInterfaces", "InvalidNetworkInterfaceID.NotFound"}
	aTemplate  = kind{"launch template", "DescribeLaunchTemplateVersions", "InvalidLaunchTemplateId.NotFound"}
	aZone      = kind{"zone", "DescribeAvailabilityZones", "InvalidZone.NotFound"}
)

// require returns what an instance names, or nil once it has reported that the
// thing is missing, or that the rule cannot be checked without it.
func require[T any](t *target, user *model.Instance, rule string, k kind, id string, section cloud.Section[*T]) *T {
	if t.readable(section, rule, k, user) && section.Data == nil {
		t.refuseMissing(user, k, fmt.Sprintf("There is no %s %s in %s.", k.noun, id, t.Region))
	}
	return section.Data
}

func (t *target) readable(section model.Section, rule string, k kind, about ...*model.Instance) bool {
	return section.OK() || t.check.Readable(section, rule, fmt.Sprintf("the %ss of %s", k.noun, t.Region), "ec2:"+k.action, about...)
}

func (t *target) refuseMissing(user *model.Instance, k kind, evidence string) {
	t.check.Refuse(user, model.Refusal{
		Rule: model.NotFound, Summary: fmt.Sprintf("the plan names a missing %s", k.noun), Evidence: evidence,
		Error: k.missing, Fix: "Correct the reference, or check the provider's region and account.",
	})
}
