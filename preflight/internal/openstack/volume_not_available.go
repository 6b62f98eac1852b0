package openstack

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeNotAvailable = model.Rule{Name: model.VolumeNotAvailable, Doc: `
Cinder attaches a volume only if it is available, or in use and multiattach. One
in an error state, in maintenance, or held by a server outside the configuration
is refused. A passing state, such as "creating", is a risk.

The rule also covers a volume that is made smaller, one that grows while
attached without enable_online_resize, one that is destroyed while it has
snapshots, and a boot volume with delete_on_termination whose server is
replaced: the old server takes the volume with it.`}

// These states end by themselves, maybe before the apply gets there.
var passingStatuses = []string{
	"creating", "downloading", "uploading", "reserved", "attaching", "detaching",
	"extending", "retyping", "backing-up", "restoring-backup", "restoring", "managing",
}

// checkStatus reports whether the status is one that allows the action.
func (t *target) checkStatus(instance *model.Instance, label, status, action string, allowed ...string) bool {
	if slices.Contains(allowed, status) {
		return true
	}
	refusal := model.Refusal{
		Rule: model.VolumeNotAvailable, Summary: fmt.Sprintf("%s is in state %s, so it cannot be %s", label, status, action),
		Error: fmt.Sprintf("Invalid volume: status must be %s, but the current status is %s", allowed[0], status),
		Fix:   "Have an operator find out why and reset the state, or use another.",
	}
	if slices.Contains(passingStatuses, status) {
		refusal.Severity, refusal.Fix = report.SeverityRisk, "Wait until it is available. If it stays so, an operator must reset it."
		refusal.Summary = fmt.Sprintf("%s is still in state %s, and cannot be %s until that ends", label, status, action)
	}
	t.check.Refuse(instance, refusal)
	return false
}

// usable checks all that does not depend on the volume's other holders.
func (t *target) usable(a *attachment) bool {
	v := a.volume
	if v.existing == nil {
		return t.serverAccepts(a)
	}
	if v.remover != nil {
		refusal := model.Refusal{
			Rule: model.VolumeNotAvailable, Summary: "a volume is attached that this same apply destroys",
			Evidence: fmt.Sprintf("%s destroys %s.", v.remover.Address, v.label), Error: "Block Device Mapping is Invalid: failed to get volume",
		}
		if v.remover.Is(serverType) {
			refusal.Summary = "a volume is deleted with its old server, before the new one can use it"
			refusal.Evidence = fmt.Sprintf("%s has delete_on_termination on %s, so its data is lost too.", v.label, v.remover.Address)
			refusal.Fix = "Do not apply this. Turn the flag off in Nova first (openstack server volume set --preserve-on-termination), then in the configuration."
		}
		t.check.Refuse(a.instance, refusal)
		return false
	}
	if a.boots && !v.existing.Bootable {
		t.check.Refuse(a.instance, model.Refusal{
			Rule: model.VolumeNotAvailable, Summary: v.label + " is not bootable", Error: "Block Device " + v.existing.ID + " is not bootable.",
			Fix: "Make it from an image, or mark it: openstack volume set --bootable " + v.existing.ID,
		})
		return false
	}
	return t.checkStatus(a.instance, v.label, v.existing.Status, "attached", "available", "downloading", "in-use") && t.serverAccepts(a)
}

func (t *target) serverAccepts(a *attachment) bool {
	existing := t.serversByID[a.serverID]
	if existing == nil && a.serverID != "" && t.readable(t.Servers, model.VolumeNotAvailable, "the servers", a.instance) {
		t.missingOrForeign(a.instance, "server", a.serverID)
		return false
	}
	if existing == nil || existing.Status != "ERROR" && (!existing.Locked || t.Admin) {
		return true
	}
	state := "in ERROR"
	if existing.Locked {
		state = "locked"
	}
	t.check.Refuse(a.instance, model.Refusal{
		Rule: model.VolumeNotAvailable, Summary: fmt.Sprintf("server %q is %s, so it takes no volume", existing.Name, state),
		Error: "Cannot 'attach_volume' instance " + existing.ID,
	})
	return false
}

func (t *target) checkVolumeChanges() {
	for _, instance := range t.instances {
		if !instance.Is(volumeTypes...) || instance.Action != plan.Replace && (instance.Action != plan.Update || !takes(instance)) {
			continue
		}
		if !t.readable(t.Volumes, model.VolumeNotAvailable, "the volumes", instance) {
			continue
		}
		switch v := t.volumesByID[instance.Before.Get("id").Text()]; {
		case v == nil:
			t.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("the cloud does not list the volume of %s", instance.Address.Resource()),
				"plan again, and check that plan", instance)
		case instance.Action == plan.Replace:
			t.checkRemovable(instance, v)
		case t.checkStatus(instance, v.label, v.existing.Status, "changed", "available", "in-use") && instance.Changed("size"):
			t.checkResize(instance, v)
		}
	}
}

func (t *target) checkRemovable(instance *model.Instance, v *volume) {
	if !t.readable(t.VolumeSnapshots, model.VolumeNotAvailable, "the volume snapshots", instance) {
		return
	}
	for _, snapshot := range t.VolumeSnapshots.Data {
		if snapshot.VolumeID == v.existing.ID {
			t.check.Refuse(instance, model.Refusal{
				Rule: model.VolumeNotAvailable, Summary: "a volume that has snapshots cannot be replaced",
				Evidence: fmt.Sprintf("%s has snapshot %s.", v.label, snapshot.ID), Error: "Invalid volume: Volume must not have snapshots",
			})
		}
	}
}

func (t *target) checkResize(instance *model.Instance, v *volume) {
	size, known := instance.After.Get("size").Int()
	switch {
	case known && size < v.existing.SizeGB:
		t.check.Refuse(instance, model.Refusal{
			Rule: model.VolumeNotAvailable, Summary: "a volume cannot be made smaller",
			Evidence: fmt.Sprintf("%s has %d GiB, and the plan sets %d.", v.label, v.existing.SizeGB, size),
			Error:    "New size for extend must be greater than current size.", Fix: "Keep the size, or copy the data to a new volume.",
		})
	case v.existing.Status == "in-use" && instance.After.Get("enable_online_resize").Known() &&
		!instance.After.Get("enable_online_resize").True() && t.staysAttached(v):
		t.check.Refuse(instance, model.Refusal{
			Rule: model.VolumeNotAvailable, Summary: "an attached volume grows without enable_online_resize",
			Evidence: fmt.Sprintf("%s is in use, and goes from %d to %d GiB.", v.label, v.existing.SizeGB, size),
			Error:    "volume is attached to the instance and resizing online is disabled, see enable_online_resize option",
			Remedy:   setArgument(instance, "enable_online_resize"),
		})
	}
}

// staysAttached is false if the apply detaches the volume before it updates it.
func (t *target) staysAttached(v *volume) bool {
	holders := t.holders()[v.existing.ID]
	return len(holders) == 0 || slices.ContainsFunc(holders, func(h holder) bool { return h.leaves == nil || h.leaves.CreateFirst })
}

// setArgument is the remedy of turning one argument on in an instance's block.
func setArgument(instance *model.Instance, argument string) *model.Remedy {
	return &model.Remedy{
		Suggestion: report.Suggestion{
			Kind: "set-argument", Resource: instance.Address.Resource().String(),
			Summary: fmt.Sprintf("Set %s = true on %s", argument, instance.Address.Block()),
		},
		Edit: editing(instance.Block, map[string]any{argument: true}),
	}
}
