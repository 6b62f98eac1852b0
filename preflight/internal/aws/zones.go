package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A zone is what is known of where something will be. The zero zone is nothing.
type zone struct {
	// names has the zones that it may be, if those are known.
	names []string
	// origin is what decides it. Two zones with one origin are the same.
	origin any
	// open means that AWS will choose.
	open bool
	// reported means that the reason why nothing is known is in the report.
	reported bool
}

func (z zone) name() string {
	if len(z.names) != 1 {
		return ""
	}
	return z.names[0]
}

func anyOf(zones []zone) (all zone) {
	for _, z := range zones {
		if len(z.names) == 0 {
			return zone{reported: z.reported}
		}
		all.names = append(all.names, z.names...)
	}
	slices.Sort(all.names)
	all.names = slices.Compact(all.names)
	return all
}

// References in a valid plan cannot loop, but those in a damaged one can.
const deepestZone = 8

// namedZone works out an availability_zone argument.
func (t *target) namedZone(user *model.Instance, value plan.Value, depth int) zone {
	switch {
	case value.Text() != "":
		return zone{names: []string{value.Text()}}
	case value.Unset():
		return zone{open: true, origin: user}
	}
	return t.linkedZone(user, value, depth, instanceType, spotRequestType, volumeType, subnetType, defaultSubnetType)
}

func (t *target) subnetZone(user *model.Instance, value plan.Value, depth int) zone {
	id := value.Text()
	if id == "" {
		return t.linkedZone(user, value, depth, subnetType, defaultSubnetType)
	}
	subnet := require(t, user, model.TypeNotOffered, aSubnet, id, ask(&t.query.Subnets, t.Subnets, id))
	if subnet == nil {
		return zone{reported: true}
	}
	return zone{names: []string{subnet.Zone}}
}

func (t *target) interfaceZone(user *model.Instance, value plan.Value) zone {
	id := value.Text()
	if id == "" {
		return t.linkedZone(user, value, 0, interfaceType)
	}
	name := require(t, user, model.TypeNotOffered, aCard, id, ask(&t.query.Interfaces, t.Interfaces, id))
	if name == nil {
		return zone{reported: true}
	}
	return zone{names: []string{*name}}
}

// linkedZone returns the zone of the resource that an unknown value comes from.
func (t *target) linkedZone(user *model.Instance, value plan.Value, depth int, types ...string) zone {
	candidates := user.Candidates(value, types...)
	if depth > deepestZone || len(candidates) != len(value.Links()) {
		return zone{}
	}
	if source := t.check.Follow(user, value, types...); source != nil {
		z := t.zoneOf(source, depth+1)
		if z.origin == nil {
			z.origin = source
		}
		return z
	}
	var zones []zone
	for _, candidate := range candidates {
		zones = append(zones, t.zoneOf(candidate, depth+1))
	}
	return anyOf(zones)
}

func (t *target) zoneOf(resource *model.Instance, depth int) zone {
	after := resource.After
	named, id := after.Get("availability_zone"), after.Get("availability_zone_id")
	switch {
	case resource.Is(interfaceType):
		return t.subnetZone(resource, after.Get("subnet_id"), depth)
	case !resource.Action.Creates():
		return t.namedZone(resource, resource.Before.Get("availability_zone"), depth)
	case resource.Is(machineTypes...):
		if l := t.machineLaunch(resource); l != nil {
			return l.zone
		}
		return zone{}
	case !named.Unset() || id.Unset():
		return t.namedZone(resource, named, depth)
	}
	t.query.Zones = true
	at := slices.IndexFunc(t.Zones.Data, func(z cloud.AWSZone) bool { return z.ID == id.Text() })
	if at < 0 || id.Pending() {
		return zone{}
	}
	return zone{names: []string{t.Zones.Data[at].Name}}
}

// placement works out the zone of a new instance, which a subnet settles first.
func (t *target) placement(instance *model.Instance, fromTemplate zone) (z zone) {
	after := instance.After
	named := after.Get("availability_zone")
	card := either(after.Get("primary_network_interface").First(), after.Get("network_interface").First()).Get("network_interface_id")
	switch subnet := after.Get("subnet_id"); {
	case !subnet.Unset():
		z = t.subnetZone(instance, subnet, 0)
	case !card.Unset():
		z = t.interfaceZone(instance, card)
	case named.Unset() && !after.Get("launch_template").First().Unset() && !fromTemplate.open:
		return fromTemplate
	default:
		t.checkZoneExists(instance, named.Text())
		return t.namedZone(instance, named, 0)
	}
	if named.Text() == "" {
		return z
	}
	if z.name() != "" && z.name() != named.Text() {
		t.check.Refuse(instance, model.Refusal{
			Rule: model.VolumeZoneMismatch, Summary: fmt.Sprintf("an instance in zone %s has a subnet in zone %s", named.Text(), z.name()),
			Error: "InvalidParameterValue", Fix: "Leave availability_zone out: the subnet settles it.",
		})
	}
	return t.namedZone(instance, named, 0)
}

func (t *target) checkZoneExists(user *model.Instance, name string) {
	if name == "" {
		return
	}
	t.query.Zones = true
	if !t.readable(t.Zones, model.NotFound, aZone, user) || slices.Contains(t.zoneNames(), name) {
		return
	}
	optsIn := func(i *model.Instance) bool { return i.Is("aws_ec2_availability_zone_group") && i.Take != order.None }
	if slices.ContainsFunc(t.check.Instances, optsIn) {
		t.check.Unchecked(model.NotFound, "the zone "+name+" does not exist, unless the plan opts in to it", "opt in first, with -target", user)
		return
	}
	t.refuseMissing(user, aZone, fmt.Sprintf("There is no zone %s in %s, which has %s.", name, t.Region, model.List(t.zoneNames())))
}

func (t *target) zoneNames() (names []string) {
	for _, z := range t.Zones.Data {
		names = append(names, z.Name)
	}
	return names
}
