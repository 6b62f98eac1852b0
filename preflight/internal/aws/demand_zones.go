package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
)

// A zone is what is known of where something will be. It has names, or is open, or
// has a doubt.
type zone struct {
	// names has the zones that it may be.
	names []string
	// open means that AWS will choose.
	open bool
	// doubt is why it is not known which zone it is. With several names, it is set too.
	doubt rule.Reason
	// origin, if not nil, is the resource that decides it. Two zones with one origin
	// are the same.
	origin *apply.Instance
	// conflict, if not empty, is the zone of a subnet that contradicts the names.
	conflict string
}

func zoneCalled(name string) zone { return zone{names: []string{name}} }

func zoneFrom(name rule.Fact[string]) zone {
	text, known := name.Get(rule.Aside)
	if !known {
		return zone{doubt: name.Doubt()}
	}
	return zoneCalled(text)
}

// name is "" unless the zone is certain.
func (z zone) name() string {
	if len(z.names) != 1 {
		return ""
	}
	return z.names[0]
}

// anyOf is for something that will be in one of these zones, and why it is not known which.
func anyOf(zones []zone, why rule.Reason) zone {
	all := zone{doubt: why}
	for _, z := range zones {
		if len(z.names) == 0 {
			return zone{doubt: cmp.Or(z.doubt, why)}
		}
		all.names = append(all.names, z.names...)
	}
	slices.Sort(all.names)
	all.names = slices.Compact(all.names)
	return all
}

// namedZone works out an availability_zone argument.
func (t *target) namedZone(argument rule.Argument) zone {
	name, isGiven := argument.Literal()
	switch {
	case isGiven:
		return zoneCalled(name)
	case argument.Unset():
		return zone{open: true, origin: argument.Instance}
	}
	return t.linkedZone(argument, instanceType, spotRequestType, volumeType, subnetType, defaultSubnetType)
}

func (t *target) subnetZone(argument rule.Argument) zone {
	id, isGiven := argument.Literal()
	if isGiven {
		return t.existingSubnetZone(argument.Instance, id)
	}
	return t.linkedZone(argument, subnetType, defaultSubnetType)
}

func (t *target) existingSubnetZone(user *apply.Instance, id string) zone {
	return zoneFrom(rule.Map(require(t, user, aSubnet, id, t.subnet), func(subnet *cloud.AWSSubnet) string { return subnet.Zone }))
}

func (t *target) zoneOfInterface(argument rule.Argument) zone {
	id, isGiven := argument.Literal()
	if isGiven {
		name := require(t, argument.Instance, anInterface, id, t.interfaceZone)
		return zoneFrom(rule.Map(name, func(name *string) string { return *name }))
	}
	return t.linkedZone(argument, interfaceType)
}

// linkedZone returns the zone of the resource that an unknown value comes from.
func (t *target) linkedZone(argument rule.Argument, types ...string) zone {
	source := argument.Source(types...)
	if source != nil {
		z := t.zoneOf(source)
		z.origin = cmp.Or(z.origin, source)
		return z
	}
	var zones []zone
	for _, candidate := range argument.Sources(types...) {
		zones = append(zones, t.zoneOf(candidate))
	}
	return anyOf(zones, argument.Reason())
}

func (t *target) zoneOf(resource *apply.Instance) zone {
	z, known := t.zoneOfResource[resource]
	if !known {
		// References in a damaged plan can loop. They then meet this doubt.
		t.zoneOfResource[resource] = zone{doubt: rule.Arg(resource, "availability_zone").Reason()}
		z = t.workOutZone(resource)
		z.conflict = ""
		t.zoneOfResource[resource] = z
	}
	return z
}

func (t *target) workOutZone(resource *apply.Instance) zone {
	named := rule.Arg(resource, "availability_zone")
	id := rule.Arg(resource, "availability_zone_id")
	switch {
	case resource.Is(interfaceType):
		return t.subnetZone(rule.Arg(resource, "subnet_id"))
	case !resource.Action.Creates():
		return zoneFrom(given(resource, named.Name(), rule.Known(resource.Prior(named.Name()).Text())))
	case resource.Is(machineTypes...) && t.isMember[resource]:
		return t.machineLaunch(resource).zone
	case resource.Is(machineTypes...):
		return zone{doubt: named.Reason()}
	case !named.Unset() || id.Unset():
		return t.namedZone(named)
	}
	return zoneFrom(rule.Then(t.zones(), func(zones []cloud.AWSZone) rule.Fact[string] {
		at := slices.IndexFunc(zones, func(z cloud.AWSZone) bool { return id.Surely(z.ID) })
		if at < 0 {
			return rule.Unknown[string](id.Reason())
		}
		return rule.Known(zones[at].Name)
	}))
}

// placement works out the zone of a new instance, which a subnet settles first.
func (t *target) placement(instance *apply.Instance, ofTemplate zone) zone {
	named := rule.Arg(instance, "availability_zone")
	subnet := rule.Arg(instance, "subnet_id")
	primary := rule.Arg(instance, "primary_network_interface").First()
	if primary.Unset() {
		primary = rule.Arg(instance, "network_interface").First()
	}
	var z zone
	switch {
	case !subnet.Unset():
		z = t.subnetZone(subnet)
	case !primary.Get("network_interface_id").Unset():
		z = t.zoneOfInterface(primary.Get("network_interface_id"))
	case named.Unset() && !ofTemplate.open:
		return ofTemplate
	default:
		t.requireZone(named)
		return t.namedZone(named)
	}
	name, isGiven := named.Literal()
	if !isGiven {
		return z
	}
	asked := zoneCalled(name)
	if z.name() != name {
		asked.conflict = z.name()
		asked.doubt = z.doubt
	}
	return asked
}

func (t *target) requireZone(argument rule.Argument) {
	name, isGiven := argument.Literal()
	if !isGiven {
		return
	}
	optsIn := func(i *apply.Instance) bool { return i.Is(zoneGroupType) && i.Changes() }
	found := rule.Then(t.zoneNames(), func(names []string) rule.Fact[string] {
		switch {
		case slices.Contains(names, name):
			return rule.Known(name)
		case slices.ContainsFunc(t.changes.Instances, optsIn):
			return rule.Unknown[string](zoneMayBeOptedIn(name))
		}
		return rule.Unknown[string](aZone.absent(name, fmt.Sprintf("%s has %s.", t.saved.Region, words.List(names))))
	})
	rule.Require(&t.references, argument.Instance, found)
}
