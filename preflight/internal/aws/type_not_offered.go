package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var typeNotOffered = model.Rule{Name: model.TypeNotOffered, Doc: `
An instance type must exist in the region and be offered in the instance's zone.
An Auto Scaling group needs it in one of its zones. No API shows whether a zone
has stock at the moment, so the report lists that as an assumption.`}

var (
	anInstanceType = kind{noun: "instance type", action: "DescribeInstanceTypes"}
	anOffering     = kind{noun: "instance type offering", action: "DescribeInstanceTypeOfferings"}
)

// sizeFor looks up the type that an instance asks for. It returns nil once it has
// said why there is none.
func (t *target) sizeFor(user *model.Instance, kind plan.Value) *cloud.AWSInstanceType {
	if kind.Text() == "" {
		t.check.Unknown(model.QuotaExceeded, user, "instance_type")
		return nil
	}
	section := ask(&t.query.InstanceTypes, t.InstanceTypes, kind.Text())
	if t.readable(section, model.QuotaExceeded, anInstanceType, user) && section.Data == nil {
		t.check.Refuse(user, model.Refusal{
			Rule: model.TypeNotOffered, Summary: fmt.Sprintf("%s has no instance type %s", t.Region, kind.Text()),
			Error: "Unsupported", Fix: "Check its spelling, or choose another type or region.",
		})
	}
	return section.Data
}

// sizeOf returns a machine's type, or nil. That a type which the plan names does
// not exist is for sizeFor to say.
func (t *target) sizeOf(m *machine, rule string, about ...*model.Instance) *cloud.AWSInstanceType {
	if m.kind == "" {
		return nil
	}
	if m.existing != nil && m.kind == m.existing.Type {
		return t.sizeInUse(m.kind, rule, about...)
	}
	section := ask(&t.query.InstanceTypes, t.InstanceTypes, m.kind)
	t.readable(section, rule, anInstanceType, about...)
	return section.Data
}

// sizeInUse looks up a type that is known to exist, and records the gap if it cannot.
func (t *target) sizeInUse(name, rule string, about ...*model.Instance) *cloud.AWSInstanceType {
	section := ask(&t.query.InstanceTypes, t.InstanceTypes, name)
	if t.readable(section, rule, anInstanceType, about...) && section.Data == nil {
		t.check.Unchecked(rule, "EC2 does not describe the instance type "+name, "accept it with --allow-unchecked "+rule, about...)
	}
	return section.Data
}

func (t *target) checkOfferings() {
	for _, l := range t.launches {
		t.checkOffering(l.Instance, l.kind.Text(), l.zone)
	}
	for _, instance := range t.instances {
		if instance.Is(instanceType) && instance.Changed("instance_type") {
			t.checkOffering(instance, instance.After.Get("instance_type").Text(), t.zoneOf(instance, 0))
		}
	}
}

func (t *target) checkOffering(user *model.Instance, name string, z zone) {
	if name == "" {
		return
	}
	offered := ask(&t.query.Offerings, t.Offerings, name)
	if t.InstanceTypes[name].Data == nil || z.reported || !t.readable(offered, model.TypeNotOffered, anOffering, user) {
		return
	}
	t.check.Assume("AWS has the instance types in stock; no API shows that")
	possible := z.names
	if len(possible) == 0 {
		// Left to itself, EC2 picks a zone that has the type.
		if z.open && z.origin == any(user) && len(offered.Data) > 0 {
			return
		}
		if t.query.Zones = true; !t.readable(t.Zones, model.TypeNotOffered, aZone, user) {
			return
		}
		possible = t.zoneNames()
	}
	lacking := slices.DeleteFunc(slices.Clone(possible), func(zone string) bool { return slices.Contains(offered.Data, zone) })
	refusal := model.Refusal{
		Rule: model.TypeNotOffered, Summary: fmt.Sprintf("%s is not offered in %s", name, model.List(lacking)),
		Error: "Unsupported", Fix: "Choose another zone or another type.",
	}
	if len(offered.Data) > 0 {
		refusal.Evidence = fmt.Sprintf("It is offered in %s.", model.List(offered.Data))
	}
	switch {
	case len(lacking) == 0, user.Is(groupType) && len(z.names) > len(lacking):
	case len(lacking) == len(possible):
		t.check.Refuse(user, refusal)
	case z.open:
		refusal.Severity, refusal.Fix = report.SeverityRisk, "Give the subnet an availability_zone that offers the type."
		refusal.Summary += ", where AWS may put the new subnet"
		t.check.Refuse(user, refusal)
	default:
		t.check.Unknown(model.TypeNotOffered, user, "the zone")
	}
}
