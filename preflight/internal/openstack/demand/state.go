package demand

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// Trusted is an object that only an unrefreshed state vouches for.
type Trusted struct {
	Instance *apply.Instance
	// Listed tells whether the cloud has it.
	Listed rule.Fact[bool]
}

// confirmState compares an instance with the cloud, if its state was not read or
// not refreshed.
func (d *Demand) confirmState(check *rule.Check, instance *apply.Instance) {
	isServer := instance.Is(ServerType)
	if !isServer && !instance.Is(VolumeTypes...) {
		return
	}
	if instance.TakenOnTrust() {
		in := d.Projects.Use(instance.Change)
		trusted := Trusted{Instance: instance}
		if isServer {
			trusted.Listed = rule.Map(in.Server(instance.ID()), func(s *cloud.Server) bool { return s != nil })
		} else {
			trusted.Listed = rule.Map(in.Volume(instance.ID()), func(v *cloud.Volume) bool { return v != nil })
		}
		d.Trusted = append(d.Trusted, trusted)
	}
	if !instance.Plan.StateUnknown {
		return
	}
	mayExist, known := d.hasNamesake(instance).Get(rule.Aside)
	if known && !mayExist {
		check.ConfirmNew(instance)
	} else {
		d.Namesakes = append(d.Namesakes, instance)
	}
}

// hasNamesake tells whether the cloud has a server or volume that could be this one.
func (d *Demand) hasNamesake(instance *apply.Instance) rule.Fact[bool] {
	in := d.Projects.Use(instance.Change)
	wanted := rule.Arg(instance, "name")
	if instance.Is(ServerType) {
		return rule.Map(in.Servers(), func(servers []cloud.Server) bool {
			return slices.ContainsFunc(servers, func(s cloud.Server) bool { return wanted.MayBe(s.Name) })
		})
	}
	return rule.Map(in.Volumes(), func(volumes []cloud.Volume) bool {
		return slices.ContainsFunc(volumes, func(v cloud.Volume) bool { return wanted.MayBe(v.Name) })
	})
}

// confirmNewAttachments is for a state that was not read. An attachment cannot exist
// before its server and its volume do.
func (b *builder) confirmNewAttachments() {
	surelyNew := func(id rule.Argument, types ...string) bool {
		makers := id.NewSources(types...)
		return len(makers) > 0 && !slices.ContainsFunc(makers, b.check.MayExist)
	}
	for _, instance := range b.Instances {
		if !instance.Plan.StateUnknown || !instance.Is(AttachType) {
			continue
		}
		if surelyNew(rule.Arg(instance, "instance_id"), ServerType) || surelyNew(rule.Arg(instance, "volume_id"), VolumeTypes...) {
			b.check.ConfirmNew(instance)
		}
	}
}
