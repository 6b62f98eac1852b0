package aws

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// takenOnTrust leaves out what is destroyed: that frees only what the cloud shows.
func takenOnTrust(instance *model.Instance) bool {
	return instance.TakenOnTrust() && (instance.Is(volumeType, attachmentType, powerType) || instance.Is(machineTypes...) && idOf(instance) != "")
}

func (t *target) checkState() {
	for _, instance := range t.instances {
		switch {
		case !takenOnTrust(instance):
		case instance.Is(volumeType):
			t.confirmVolume(instance)
		case instance.Is(attachmentType):
			t.confirmAttachment(instance)
		default:
			t.confirmMachine(instance)
		}
	}
}

func (t *target) confirmVolume(instance *model.Instance) {
	section := ask(&t.query.Volumes, t.Volumes, idOf(instance))
	if v := section.Data; t.check.Confirm(instance, section, "the volumes", v != nil && v.State != "deleted") {
		t.compare(instance, "type", v.Type)
		t.compare(instance, "size", figure(v.SizeGiB).Text())
	}
}

func (t *target) confirmAttachment(instance *model.Instance) {
	section := ask(&t.query.Volumes, t.Volumes, instance.Before.Get("volume_id").Text())
	t.check.Confirm(instance, section, "the volumes", section.Data != nil && slices.ContainsFunc(section.Data.Attachments, func(a cloud.AWSAttachment) bool {
		return a.Instance == instance.Before.Get("instance_id").Text()
	}))
}

func (t *target) confirmMachine(instance *model.Instance) {
	id := idOf(instance)
	if instance.Is(powerType) {
		id = instance.Before.Get("instance_id").Text()
	}
	section := ask(&t.query.Instances, t.Instances, id)
	if m := section.Data; t.check.Confirm(instance, section, "the instances", m != nil && m.State != "terminated") {
		t.compare(instance, "instance_type", m.Type)
		t.compare(instance, "state", m.State)
	}
}

// compare passes over an attribute that the resource does not have.
func (t *target) compare(instance *model.Instance, attribute, actual string) {
	if recorded := instance.Before.Get(attribute).Text(); recorded != "" && recorded != actual {
		t.check.Drifted(instance, attribute)
	}
}
