package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// An attachment is a call to AttachVolume. Its volume or machine is nil if that
// could not be told or does not exist.
type attachment struct {
	instance *model.Instance
	volume   *volume
	machine  *machine
	device   plan.Value
}

// A volume either exists, or has a maker in the plan.
type volume struct {
	label, kind string
	existing    *cloud.AWSVolume
	maker       *model.Instance
	multiAttach plan.Value
	zone        zone
}

// A machine is an EC2 instance that either exists, or has a maker in the plan.
type machine struct {
	label, id string
	existing  *cloud.AWSInstance
	maker     *model.Instance
	launch    *launch
	// kind is its instance type once the apply is over, or "".
	kind string
	zone zone
}

func (t *target) readAttachments() {
	type identity struct {
		volume  *volume
		machine *machine
		device  string
	}
	seen := map[identity]bool{}
	for _, instance := range t.instances {
		if !instance.Is(attachmentType) || !instance.Action.Creates() {
			continue
		}
		a := &attachment{instance, t.volumeFor(instance), t.machineFor(instance), instance.After.Get("device_name")}
		id := identity{a.volume, a.machine, a.device.Text()}
		switch {
		case a.volume == nil || a.machine == nil || id.device == "":
		case t.adopts(a):
			continue
		case seen[id]:
			t.check.Refuse(instance, model.Refusal{
				Rule: model.MultiAttachConflict, Severity: report.SeverityRisk, Summary: "two resources make the same attachment",
				Evidence: fmt.Sprintf("The second to attach %s to %s adopts the first's work, unless they run at once.", a.volume.label, a.machine.label),
				Error:    "VolumeInUse", Fix: "Keep one of them.",
			})
			continue
		}
		seen[id], t.attachments = true, append(t.attachments, a)
	}
}

// adopts reports whether the provider will find the attachment there already.
func (t *target) adopts(a *attachment) bool {
	if a.volume.existing == nil || a.machine.existing == nil {
		return false
	}
	present := a.volume.existing.Attachments
	at := slices.IndexFunc(present, func(p cloud.AWSAttachment) bool {
		return p.Instance == a.machine.id && p.Device == a.device.Text() && p.State != "detaching"
	})
	if at < 0 {
		return false
	}
	leaver := t.leaver(present[at])
	switch {
	case leaver == nil:
		return true
	case leaver == a.instance && !leaver.CreateFirst, t.check.Graph.Ancestors(a.instance.Take)[leaver.Free]:
		return false
	}
	t.check.Refuse(a.instance, model.Refusal{
		Rule: model.VolumeNotAvailable, Severity: report.SeverityRisk, Summary: "an attachment may be adopted and then destroyed",
		Evidence: fmt.Sprintf("%s is the same attachment, and its destroy may come second and leave %s detached.", leaver.Address, a.volume.label),
		Fix:      "Use a moved block if it was renamed, and remove any create_before_destroy.",
	})
	return true
}

// leaver returns the instance whose destroy ends a present attachment, or nil.
func (t *target) leaver(present cloud.AWSAttachment) *model.Instance {
	managed := t.managedAttachments[[2]string{present.Volume, present.Instance}]
	if managed != nil && managed.Action.Destroys() && !managed.Before.Get("skip_destroy").True() {
		return managed
	}
	if owner := t.owners[present.Instance]; owner != nil && owner.Action.Destroys() {
		return owner
	}
	return nil
}

// referent returns the id in an argument, or else the instance that will make it.
func (t *target) referent(user *model.Instance, argument, rule string, k kind, types ...string) (id string, maker *model.Instance) {
	value := user.After.Get(argument)
	id, maker = value.Text(), t.check.Follow(user, value, types...)
	if maker != nil && !maker.Action.Creates() {
		id, maker = idOf(maker), nil
	}
	switch owner := t.owners[id]; {
	case maker != nil && !t.members[maker]:
		t.check.Unchecked(rule, fmt.Sprintf("%s refers to %s, which another login or region makes", user.Address.Resource(), maker.Address.Resource()),
			"give both the same provider and region", user)
		return "", nil
	case maker != nil:
	case id == "":
		t.check.Unknown(rule, user, argument)
	case owner != nil && owner.Action.Destroys():
		t.refuseMissing(user, k, fmt.Sprintf("%s is %s, which this plan destroys.", id, owner.Address))
		return "", nil
	}
	return id, maker
}

func (t *target) volumeFor(user *model.Instance) *volume {
	id, maker := t.referent(user, "volume_id", model.VolumeNotAvailable, aVolume, volumeType)
	if maker != nil {
		if t.volumes[maker] == nil {
			t.volumes[maker] = &volume{
				label: maker.Address.String(), kind: either(maker.After.Get("type"), text(defaultVolumeType)).Text(), maker: maker,
				multiAttach: maker.After.Get("multi_attach_enabled"), zone: t.zoneOf(maker, 0),
			}
		}
		return t.volumes[maker]
	}
	if id == "" {
		return nil
	}
	found := require(t, user, model.VolumeNotAvailable, aVolume, id, ask(&t.query.Volumes, t.Volumes, id))
	if found != nil && t.volumes[id] == nil {
		t.volumes[id] = &volume{
			label: id, kind: found.Type, existing: found, multiAttach: plan.ValueOf(found.MultiAttach), zone: t.namedZone(user, text(found.Zone), 0),
		}
	}
	return t.volumes[id]
}

func (t *target) machineFor(user *model.Instance) *machine {
	id, maker := t.referent(user, "instance_id", model.AttachmentLimit, anInstance, machineTypes...)
	if maker != nil {
		if l := t.machineLaunch(maker); l != nil {
			return t.newMachine(l)
		}
	}
	if id == "" {
		return nil
	}
	found := require(t, user, model.AttachmentLimit, anInstance, id, ask(&t.query.Instances, t.Instances, id))
	if found == nil {
		return nil
	}
	if found.State == "terminated" || found.State == "shutting-down" {
		t.refuseMissing(user, anInstance, fmt.Sprintf("%s is %s.", id, found.State))
		return nil
	}
	return t.existingMachine(id, found)
}

func (t *target) newMachine(l *launch) *machine {
	if t.machines[l.Instance] == nil {
		t.machines[l.Instance] = &machine{label: l.Address.String(), maker: l.Instance, launch: l, kind: l.kind.Text(), zone: l.zone}
	}
	return t.machines[l.Instance]
}

func (t *target) existingMachine(id string, found *cloud.AWSInstance) *machine {
	if t.machines[id] == nil {
		m := &machine{label: id, id: id, existing: found, kind: found.Type, zone: zone{names: []string{found.Zone}}}
		if resizer := t.resizer(id); resizer != nil {
			m.kind = resizer.After.Get("instance_type").Text()
		}
		t.machines[id] = m
	}
	return t.machines[id]
}

// resizer returns the update that gives an existing instance another type, or nil.
func (t *target) resizer(id string) *model.Instance {
	if owner := t.owners[id]; owner != nil && owner.Changed("instance_type") {
		return owner
	}
	return nil
}

// byMachine groups the attachments whose machine is known.
func (t *target) byMachine() [][]*attachment {
	known := slices.DeleteFunc(slices.Clone(t.attachments), func(a *attachment) bool { return a.machine == nil })
	return model.GroupBy(known, func(a *attachment) *machine { return a.machine })
}

func instancesOf(attachments []*attachment) (instances []*model.Instance) {
	for _, a := range attachments {
		instances = append(instances, a.instance)
	}
	return instances
}
