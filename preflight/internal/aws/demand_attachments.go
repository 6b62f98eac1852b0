package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// An attachment is a new aws_volume_attachment.
type attachment struct {
	instance *apply.Instance
	volume   rule.Fact[*volume]
	machine  rule.Fact[*machine]
	device   rule.Fact[string]
	// volumeIsNew means that the plan makes the volume, even if it is not known which it is.
	volumeIsNew bool
	// undoneBy, if not nil, destroys the same attachment, maybe after this one adopted it.
	undoneBy *apply.Instance
}

// A volume either exists, or has a maker in the plan.
type volume struct {
	label       string
	existing    *cloud.AWSVolume
	maker       *apply.Instance
	volumeType  rule.Fact[string]
	multiAttach rule.Fact[bool]
	zone        zone
}

// A machine is an EC2 instance that either exists, or has a launch in the plan.
type machine struct {
	label string
	// id is "" for a new one.
	id       string
	existing *cloud.AWSInstance
	launch   *launch
	// typeName and size are those that it has once the apply is over.
	typeName rule.Fact[string]
	size     rule.Fact[*cloud.AWSInstanceType]
	zone     zone
}

func (t *target) addAttachment(instance *apply.Instance) {
	if !instance.Action.Creates() {
		return
	}
	volumeID := rule.Arg(instance, "volume_id")
	instanceID := rule.Arg(instance, "instance_id")
	a := &attachment{
		instance:    instance,
		volume:      t.findVolume(volumeID),
		machine:     t.findMachine(instanceID),
		device:      given(instance, "device_name", rule.Arg(instance, "device_name").Text()),
		volumeIsNew: len(volumeID.NewSources(volumeType)) > 0,
	}
	present, exists := t.presentAttachment(a, volumeID, instanceID)
	switch {
	case !exists:
	case a.device.Doubt() != nil:
		// With the same device, the provider would adopt it and call nothing.
		a.volume = rule.Unknown[*volume](a.device.Doubt())
		a.machine = rule.Unknown[*machine](a.device.Doubt())
	case rule.Is(a.device, present.Device) && !t.endsBefore(present, instance):
		a.undoneBy = t.leaver(present)
		t.adopted = append(t.adopted, a)
		return
	}
	t.attachments = append(t.attachments, a)
}

// presentAttachment finds one between the same volume and instance. Either of the two
// shows it, so one that could not be read is no reason to miss it.
func (t *target) presentAttachment(a *attachment, volumeID, instanceID rule.Argument) (cloud.AWSAttachment, bool) {
	var listed []cloud.AWSAttachment
	if v, known := a.volume.Get(rule.Aside); known && v.existing != nil {
		listed = v.existing.Attachments
	} else if m, known := a.machine.Get(rule.Aside); known && m.existing != nil {
		listed = m.existing.Attachments
	}
	for _, present := range listed {
		if volumeID.Surely(present.Volume) && instanceID.Surely(present.Instance) && lasts(present) {
			return present, true
		}
	}
	return cloud.AWSAttachment{}, false
}

func lasts(present cloud.AWSAttachment) bool { return present.State != "detaching" }

// endsBefore reports whether a present attachment is surely gone when the instance is created.
func (t *target) endsBefore(present cloud.AWSAttachment, instance *apply.Instance) bool {
	leaver := t.leaver(present)
	if leaver == instance {
		return !leaver.CreateFirst
	}
	return leaver != nil && t.changes.Graph.Ancestors(instance.Take)[leaver.Free]
}

// leaver returns the instance whose destroy ends a present attachment, or nil.
func (t *target) leaver(present cloud.AWSAttachment) *apply.Instance {
	managed := t.managerOf(present)
	if managed != nil && managed.Frees() && !managed.Prior("skip_destroy").True() {
		return managed
	}
	owner := t.owners[present.Instance]
	if owner != nil && owner.Frees() {
		return owner
	}
	return nil
}

func (t *target) managerOf(present cloud.AWSAttachment) *apply.Instance {
	return t.managedAttachments[[2]string{present.Volume, present.Instance}]
}

// diesWithInstance reports whether the apply deletes the volume along with its instance.
func (t *target) diesWithInstance(present cloud.AWSAttachment) bool {
	leaver := t.leaver(present)
	return present.DeleteOnTermination && leaver != nil && !leaver.Is(attachmentType)
}

// setAsideRepeats keeps the first of several resources that make the same attachment.
func (t *target) setAsideRepeats() {
	type identity struct {
		volume  *volume
		machine *machine
		device  string
	}
	seen := map[identity]bool{}
	t.attachments = slices.DeleteFunc(t.attachments, func(a *attachment) bool {
		id, known := rule.Derive(func(r rule.Reader) (id identity) {
			id.volume, _ = a.volume.Get(r)
			id.machine, _ = a.machine.Get(r)
			id.device, _ = a.device.Get(r)
			return id
		}).Get(rule.Aside)
		repeats := known && seen[id]
		seen[id] = true
		if repeats {
			t.repeated = append(t.repeated, a)
		}
		return repeats
	})
}

// A referent is an object that exists, by its id, or the instance that will make it.
type referent struct {
	id    string
	maker *apply.Instance
}

func (t *target) referentOf(argument rule.Argument, kind objectKind, types ...string) rule.Fact[referent] {
	user := argument.Instance
	id, _ := argument.Literal()
	source := argument.Source(types...)
	if source != nil && !source.Action.Creates() {
		id = idOf(source)
	}
	owner := t.owners[id]
	var doubt rule.Reason
	switch {
	case id != "" && owner != nil && owner.Action.Destroys():
		doubt = kind.absent(id, fmt.Sprintf("%s is %s, which this plan destroys.", id, owner.Address))
	case id != "":
		return rule.Known(referent{id: id})
	case source != nil && t.isMember[source]:
		return rule.Known(referent{maker: source})
	case source != nil:
		doubt = madeElsewhere(user, source)
	case len(argument.NewSources(types...)) > 0:
		// It will exist, but which one it is cannot be told.
		return rule.Unknown[referent](argument.Reason())
	default:
		doubt = argument.Reason()
	}
	return rule.Require(&t.references, user, rule.Unknown[referent](doubt))
}

func (t *target) findVolume(argument rule.Argument) rule.Fact[*volume] {
	return rule.Then(t.referentOf(argument, aVolume, volumeType), func(wanted referent) rule.Fact[*volume] {
		if wanted.maker != nil {
			return rule.Known(t.newVolume(wanted.maker))
		}
		return rule.Map(require(t, argument.Instance, aVolume, wanted.id, t.volume), func(found *cloud.AWSVolume) *volume {
			return t.existingVolume(wanted.id, found)
		})
	})
}

func (t *target) newVolume(maker *apply.Instance) *volume {
	if t.volumes[maker] == nil {
		t.volumes[maker] = &volume{
			label:       maker.Address.String(),
			maker:       maker,
			volumeType:  rule.Arg(maker, "type").Or(defaultVolumeType).Text(),
			multiAttach: rule.Arg(maker, "multi_attach_enabled").Bool(),
			zone:        t.zoneOf(maker),
		}
	}
	return t.volumes[maker]
}

func (t *target) existingVolume(id string, found *cloud.AWSVolume) *volume {
	if t.volumes[id] == nil {
		t.volumes[id] = &volume{
			label:       id,
			existing:    found,
			volumeType:  rule.Known(found.Type),
			multiAttach: rule.Known(found.MultiAttach),
			zone:        zoneCalled(found.Zone),
		}
	}
	return t.volumes[id]
}

func (t *target) findMachine(argument rule.Argument) rule.Fact[*machine] {
	return rule.Then(t.referentOf(argument, anInstance, machineTypes...), func(wanted referent) rule.Fact[*machine] {
		if wanted.maker != nil {
			return rule.Known(t.newMachine(t.machineLaunch(wanted.maker)))
		}
		return rule.Require(&t.references, argument.Instance, t.existingMachine(wanted.id))
	})
}

func (t *target) newMachine(l *launch) *machine {
	if t.machines[l.Instance] == nil {
		t.machines[l.Instance] = &machine{label: l.Address.String(), launch: l, typeName: l.typeName, size: l.size, zone: l.zone}
	}
	return t.machines[l.Instance]
}

func (t *target) existingMachine(id string) rule.Fact[*machine] {
	return rule.Map(t.liveInstance(id), func(found *cloud.AWSInstance) *machine {
		if t.machines[id] != nil {
			return t.machines[id]
		}
		m := &machine{label: id, id: id, existing: found, zone: zoneCalled(found.Zone)}
		resizer := t.resizeOf(id)
		if resizer == nil {
			m.typeName = rule.Known(found.Type)
			m.size = t.typeInUse(found.Type)
		} else {
			m.typeName = rule.Arg(resizer, "instance_type").Text()
			m.size = t.sizeFor(m.typeName)
		}
		t.machines[id] = m
		return m
	})
}

// A group is the attachments that share a volume or a machine.
type group[T comparable] struct {
	shared      T
	attachments []*attachment
}

// groupBy files a gap for each attachment whose volume or machine is not known.
func groupBy[T comparable](r rule.Reader, attachments []*attachment, of func(*attachment) rule.Fact[T]) (groups []group[T]) {
	indexOf := map[T]int{}
	for _, a := range attachments {
		shared, known := of(a).Get(r, a.instance)
		if !known {
			continue
		}
		if _, seen := indexOf[shared]; !seen {
			indexOf[shared] = len(groups)
			groups = append(groups, group[T]{shared: shared})
		}
		found := &groups[indexOf[shared]]
		found.attachments = append(found.attachments, a)
	}
	return groups
}

func volumeOf(a *attachment) rule.Fact[*volume]   { return a.volume }
func machineOf(a *attachment) rule.Fact[*machine] { return a.machine }

func instancesOf(attachments []*attachment) (instances []*apply.Instance) {
	for _, a := range attachments {
		instances = append(instances, a.instance)
	}
	return instances
}
