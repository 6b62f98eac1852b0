package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A network is one that exists, or that the plan makes.
type network struct {
	// Only Name is set for a new network.
	cloud.Network
	maker *model.Instance
}

func (t *target) networkOf(existing cloud.Network, maker *model.Instance) *network {
	at := slices.IndexFunc(t.networks, func(n *network) bool { return n.ID == existing.ID && n.maker == maker })
	if at < 0 {
		at, t.networks = len(t.networks), append(t.networks, &network{existing, maker})
	}
	return t.networks[at]
}

func (t *target) plannedNetwork(maker *model.Instance) *network {
	return t.networkOf(cloud.Network{Name: cmp.Or(maker.After.Get("name").Text(), maker.Address.String())}, maker)
}

// listedNetwork returns nil, and reports nothing, if there is no such network.
func (t *target) listedNetwork(id string) *network {
	at := slices.IndexFunc(t.Networks.Data, func(n cloud.Network) bool { return n.ID == id })
	if at < 0 {
		return nil
	}
	return t.networkOf(t.Networks.Data[at], nil)
}

// findNetwork returns nil, having reported why, if the network cannot be had.
func (t *target) findNetwork(instance *model.Instance, wanted name) *network {
	maker := t.check.Follow(instance, wanted.value, networkType)
	if subnet, _ := instance.Linked(wanted.value, subnetType); maker == nil && subnet != nil && subnet != instance {
		return t.findNetwork(subnet, name{subnet.After.Get("network_id"), "network_id", true})
	}
	if maker == nil && !wanted.byID {
		maker = t.planned.named(networkType, "name", wanted.text())
	}
	if maker != nil && maker.Action.Creates() {
		return t.plannedNetwork(maker)
	} else if maker != nil {
		wanted = name{maker.Before.Get("id"), wanted.argument, true}
	}
	if wanted.text() == "" {
		t.check.Unknown(model.AddressExhausted, instance, wanted.argument)
		return nil
	}
	if !t.readable(t.Networks, model.NotFound, "the networks", instance) {
		return nil
	}
	var matches []cloud.Network
	for _, n := range t.Networks.Data {
		if wanted.byID && n.ID == wanted.text() || !wanted.byID && n.Name == wanted.text() {
			matches = append(matches, n)
		}
	}
	switch {
	case len(matches) == 1:
		return t.networkOf(matches[0], nil)
	case len(matches) == 0 && t.Admin:
		t.missingOrForeign(instance, "network", wanted.text())
	case len(matches) == 0:
		t.missing(instance, "network", networkType, wanted.text(), "Could not find any matching network for name "+wanted.text(),
			names(t.Networks.Data, func(n cloud.Network) string { return n.Name }))
	default:
		t.ambiguous(instance, "network", wanted.text(), len(matches))
	}
	return nil
}

// onlyNetwork is where Nova puts a server that names no network.
func (t *target) onlyNetwork(instance *model.Instance) *network {
	if !t.readable(t.Networks, model.NotFound, "the networks", instance) {
		return nil
	}
	usable := slices.DeleteFunc(slices.Clone(t.Networks.Data), func(n cloud.Network) bool { return !n.Shared && n.ProjectID != t.ProjectID })
	switch {
	case len(t.planned.byType[networkType])+len(t.planned.byType[portType]) > 0:
		t.check.Unknown(model.AddressExhausted, instance, "the network")
	case len(usable) == 1:
		return t.networkOf(usable[0], nil)
	case len(usable) > 1:
		t.check.Refuse(instance, model.Refusal{
			Rule: model.NotFound, Summary: fmt.Sprintf("a server names no network, and the project has %d", len(usable)),
			Error: "Multiple possible networks found, use a Network ID to be more specific.", Fix: "Add a network block.",
		})
	}
	return nil
}

// A subnetRef names a subnet that exists or that the plan makes. It may be zero.
type subnetRef struct {
	id    string
	maker *model.Instance
}

func (t *target) subnetOf(instance *model.Instance, id plan.Value) subnetRef {
	return subnetRef{id.Text(), t.check.Follow(instance, id, subnetType)}
}
