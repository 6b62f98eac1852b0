// Package aws judges the EC2 and EBS resources of the AWS provider.
//
// A target turns its instances into volumes, machines, launches and attachments,
// and each rule reads those in a file of its own. Every look-up in the snapshot
// is also noted as a question, so running the rules tells what to read.
package aws

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// Cloud is AWS.
var Cloud = model.Cloud{
	Name: "aws", Title: "AWS",
	Rules: []model.Rule{
		quotaExceeded, volumeNotAvailable, multiAttachConflict, volumeZoneMismatch, attachmentLimit,
		deviceInUse, typeNotOffered, invalidVolume, notFound, notModelled,
	},
	Judges: judges,
	Needs:  needs,
	Answer: answer,
	Check:  check,
}

const (
	volumeType              = "aws_ebs_volume"
	attachmentType          = "aws_volume_attachment"
	instanceType            = "aws_instance"
	spotRequestType         = "aws_spot_instance_request"
	powerType               = "aws_ec2_instance_state"
	groupType               = "aws_autoscaling_group"
	templateType            = "aws_launch_template"
	subnetType              = "aws_subnet"
	defaultSubnetType       = "aws_default_subnet"
	interfaceType           = "aws_network_interface"
	interfaceAttachmentType = "aws_network_interface_attachment"
	quotaRequestType        = "aws_servicequotas_service_quota"
)

var (
	machineTypes = []string{instanceType, spotRequestType}
	consumers    = []string{volumeType, attachmentType, instanceType, spotRequestType, powerType, groupType}
	// bystanders take nothing themselves, but bear on what does.
	bystanders = []string{templateType, interfaceAttachmentType, quotaRequestType}
)

func judges(resourceType string) bool {
	return slices.Contains(consumers, resourceType) || unmodelled[resourceType] != ""
}

func check(c *model.Check) {
	checkUnmodelled(c)
	for _, instance := range c.Instances {
		if instance.Is(groupType) && instance.TakenOnTrust() {
			c.TrustGroup(instance)
		}
	}
	for _, t := range targets(c) {
		if t.unread {
			c.Unchecked(model.QuotaExceeded, "the snapshot does not hold the AWS target of "+describe(t.query.Selector), model.RetakeCure, t.concerned()...)
			continue
		}
		c.Target(report.Target{Cloud: "aws", Name: t.Name, Region: t.Region, Project: t.Account})
		if t.inRightAccount() {
			t.judge()
		}
	}
}

func (t *target) judge() {
	t.readLaunches()
	t.readDisks()
	t.readAttachments()

	t.checkState()
	t.checkVolumes()
	t.checkOfferings()
	t.checkQuotas()
	t.checkHolders()
	t.checkZones()
	t.checkSlots()
	t.checkDevices()
}

func needs(apply *model.Apply, known *cloud.Snapshot, query *cloud.Query) {
	for _, t := range targets(&model.Check{Apply: apply, Snapshot: known, Brief: true}) {
		t.judge()
		query.AWS = append(query.AWS, t.questions())
	}
	askForDataSources(apply, query)
	if len(query.AWS) == 0 {
		return
	}
	// What is only destroyed may be in one of those targets under another name,
	// and then it makes room.
	for instance, login := range logins(apply) {
		if instance.Action.Destroys() && login.unknown == "" {
			queryFor(query, login)
		}
	}
}

func queryFor(query *cloud.Query, l login) *cloud.AWSQuery {
	at := slices.IndexFunc(query.AWS, func(q cloud.AWSQuery) bool { return q.Selector == l.selector })
	if at < 0 {
		at, query.AWS = len(query.AWS), append(query.AWS, cloud.AWSQuery{Selector: l.selector, Login: l.arguments})
	}
	return &query.AWS[at]
}
