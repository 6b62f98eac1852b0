package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeNotAvailable = model.Rule{Name: model.VolumeNotAvailable, Doc: `
A volume must be available to be attached, unless it has Multi-Attach. The
provider does not wait for it, so one that is still being created or detached is
a risk. An attachment with the same volume, instance and device is adopted.

When an attachment moves, the old one must go first: create_before_destroy turns
that around, and with skip_destroy it never goes. A volume that stays attached
cannot be deleted either.`}

var multiAttachConflict = model.Rule{Name: model.MultiAttachConflict, Doc: `
A volume has one attachment. With multi_attach_enabled it may have 16, each on a
different instance, and none of those may run on Xen.`}

const mostMultiAttachments = 16

func (t *target) checkHolders() {
	known := slices.DeleteFunc(slices.Clone(t.attachments), func(a *attachment) bool { return a.volume == nil })
	for _, group := range model.GroupBy(known, func(a *attachment) *volume { return a.volume }) {
		if v := group[0].volume; t.attachable(v, group) {
			t.checkSharing(v, group)
		}
	}
	for _, instance := range t.instances {
		if instance.Is(volumeType) && instance.Action.Destroys() {
			t.checkDeletable(instance)
		}
	}
}

// attachable checks the volume's state, and reports whether its holders matter.
func (t *target) attachable(v *volume, wanted []*attachment) bool {
	if v.existing == nil {
		return true
	}
	state := v.existing.State
	refusal := model.Refusal{
		Rule: model.VolumeNotAvailable, Summary: "a volume is in the state " + state,
		Evidence: fmt.Sprintf("%s is %s, and only an available volume can be attached.", v.label, state),
		Error:    fmt.Sprintf("IncorrectState: %s is not 'available'", v.label), Fix: "Use another volume, or restore this one from a snapshot.",
	}
	has := func(matches func(cloud.AWSAttachment) bool) bool {
		return slices.ContainsFunc(v.existing.Attachments, matches)
	}
	const wait = "Wait until it is available; the provider does not."
	switch {
	case state == "creating":
		refusal.Severity, refusal.Fix = report.SeverityRisk, wait
	case state == "deleting" || state == "deleted" || state == "error":
	case state != "available" && state != "in-use":
		t.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("%s is in the state %q, which tffit does not know", v.label, state),
			"wait until it is available", instancesOf(wanted)...)
		return true
	case has(t.dooms):
		refusal.Summary = "a volume is deleted with the instance that holds it"
		refusal.Evidence = fmt.Sprintf("%s has DeleteOnTermination, and this plan destroys its instance.", v.label)
		refusal.Fix = "Turn off delete_on_termination in an apply of its own, or the data is lost."
	case !v.existing.MultiAttach && state == "in-use" && !has(lasts):
		refusal.Severity, refusal.Summary, refusal.Fix = report.SeverityRisk, "a volume is still being detached", wait
	default:
		return true
	}
	for _, a := range wanted {
		t.check.Refuse(a.instance, refusal)
	}
	return refusal.Severity == report.SeverityRisk
}

func lasts(present cloud.AWSAttachment) bool { return present.State != "detaching" }

func (t *target) dooms(present cloud.AWSAttachment) bool {
	leaver := t.leaver(present)
	return present.DeleteOnTermination && leaver != nil && !leaver.Is(attachmentType)
}

func (t *target) holder(present cloud.AWSAttachment) model.Holder {
	holder := model.Holder{Name: cmp.Or(present.Instance, "an AWS service"), Leaves: t.leaver(present)}
	if present.Device != "" {
		holder.Name += " as " + present.Device
	}
	managed := t.managedAttachments[[2]string{present.Volume, present.Instance}]
	holder.Managed = managed != nil && managed.Stays() && !managed.Action.Destroys()
	if managed != nil && managed.Action.Destroys() && holder.Leaves == nil {
		holder.Name += ", where skip_destroy leaves it"
	}
	return holder
}

// holding gathers the volume's holders, or with onlyOn those on one machine.
func (t *target) holding(v *volume, wanted []*attachment, onlyOn *machine) model.Holding {
	h := model.Holding{Label: v.label, Type: v.kind, Machine: "instance", Max: 1, Error: "VolumeInUse"}
	for _, a := range wanted {
		h.Wanted = append(h.Wanted, model.Attacher{Instance: a.instance})
	}
	for _, present := range cmp.Or(v.existing, &cloud.AWSVolume{}).Attachments {
		if lasts(present) && (onlyOn == nil || onlyOn.id == present.Instance) {
			h.Present = append(h.Present, t.holder(present))
		}
	}
	return h
}

func (t *target) checkSharing(v *volume, wanted []*attachment) {
	h := t.holding(v, wanted, nil)
	if v.multiAttach.Pending() && len(wanted) > 1 {
		t.check.Unknown(model.MultiAttachConflict, v.maker, "multi_attach_enabled")
		return
	}
	if !v.multiAttach.True() {
		h.Fix = "Give each instance a volume of its own, or use io2 with multi_attach_enabled and a cluster file system."
		t.judgeHolding(h)
		return
	}
	h.Max, h.Error, h.Fix = mostMultiAttachments, "AttachmentLimitExceeded", "Attach it to fewer instances."
	t.judgeHolding(h)
	for _, same := range model.GroupBy(wanted, func(a *attachment) *machine { return a.machine }) {
		m := same[0].machine
		if m == nil {
			continue
		}
		once := t.holding(v, same, m)
		once.Summary, once.Fix = "a volume is attached twice to one instance", "Attach it to each instance once."
		t.judgeHolding(once)
		if size := t.sizeOf(m, model.MultiAttachConflict, same[0].instance); size != nil && size.Hypervisor == "xen" {
			t.check.Refuse(same[0].instance, model.Refusal{
				Rule: model.MultiAttachConflict, Summary: "a Multi-Attach volume goes to an instance that is not built on Nitro",
				Evidence: fmt.Sprintf("%s is of type %s, which runs on Xen.", m.label, m.kind), Fix: "Use a Nitro instance type.",
			})
		}
	}
}

// judgeHolding counts a move that comes too early as a volume that is not yet
// available: the configuration itself asks for no more holders than it may have.
func (t *target) judgeHolding(h model.Holding) {
	earlier := len(t.check.Findings)
	t.check.Holders(h)
	for _, finding := range t.check.Findings[earlier:] {
		if finding.Cause == model.Order {
			finding.Rule = model.VolumeNotAvailable
		}
	}
}

// checkDeletable needs no order, since the provider retries for ten minutes.
func (t *target) checkDeletable(instance *model.Instance) {
	id := idOf(instance)
	section := ask(&t.query.Volumes, t.Volumes, id)
	if !t.readable(section, model.VolumeNotAvailable, aVolume, instance) || section.Data == nil {
		return
	}
	for _, present := range section.Data.Attachments {
		switch holder := t.holder(present); {
		case !lasts(present) || holder.Leaves != nil:
			continue
		case instance.StateInDoubt():
			t.check.Unchecked(model.VolumeNotAvailable, id+" is deleted, and whether the apply detaches it first cannot be told", model.StateCure, instance)
		default:
			t.check.Refuse(instance, model.Refusal{
				Rule: model.VolumeNotAvailable, Summary: "a volume is deleted while it is attached",
				Evidence: fmt.Sprintf("%s is attached to %s.", id, holder.Name), Error: "VolumeInUse", Fix: "Detach it first, if it is meant to go.",
			})
		}
		return
	}
}
