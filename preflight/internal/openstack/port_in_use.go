package openstack

import (
	"cmp"
	"fmt"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var portInUse = model.Rule{Name: model.PortInUse, Doc: `
A port belongs to one server at a time, and a fixed address to one port. The
rule finds a second taker, also where create_before_destroy makes the new server
while the old one still holds the port or the address.`}

// A heldPort is a port that the plan hands to a server.
type heldPort struct {
	instance *model.Instance
	// Either the port exists, or the plan makes it.
	id    string
	maker *model.Instance
}

func (t *target) holdPort(instance *model.Instance, id plan.Value) {
	held := heldPort{instance, id.Text(), t.check.Follow(instance, id, portType)}
	if held.id == "" && held.maker == nil {
		t.check.Unknown(model.PortInUse, instance, "the port")
		return
	}
	t.heldPorts = append(t.heldPorts, held)
}

// exclusives gathers the claims on things that allow one holder, in first-seen order.
type exclusives struct {
	limits []*model.Limit
	byKey  map[any]*model.Limit
}

func (e *exclusives) of(key any, name, seen string) *model.Limit {
	if e.byKey[key] == nil {
		e.byKey[key] = &model.Limit{
			Rule: model.PortInUse, Name: "the one holder of " + name, Max: 1, Summary: name + " would have two holders", Error: seen,
		}
		e.limits = append(e.limits, e.byKey[key])
	}
	return e.byKey[key]
}

func (t *target) checkPortUse() {
	all := exclusives{byKey: map[any]*model.Limit{}}
	t.claimPorts(&all)
	t.claimAddresses(&all)
	for _, limit := range all.limits {
		t.check.Limit(*limit)
	}
}

func (t *target) claimPorts(all *exclusives) {
	listed := map[string]cloud.Port{}
	for _, port := range t.Ports.Data {
		listed[port.ID] = port
	}
	for _, held := range t.heldPorts {
		port, exists := listed[held.id]
		switch {
		case held.maker != nil:
			all.of(held.maker, held.maker.Address.String(), "Port is still in use.").Claims.Take(held.instance, 1)
		case !t.readable(t.Ports, model.PortInUse, "the ports", held.instance):
		case !exists:
			t.missingOrForeign(held.instance, "port", held.id)
		default:
			limit := all.of(port.ID, fmt.Sprintf("port %q", cmp.Or(port.Name, port.ID)), fmt.Sprintf("Port %s is still in use.", port.ID))
			if limit.Claims.Take(held.instance, 1); port.DeviceID != "" && limit.Used == 0 {
				limit.Used = 1
				if leaver := t.leaverOf(port); leaver != nil {
					limit.Claims.Free(leaver, 1)
				}
			}
		}
	}
}

// leaverOf returns the instance whose destroy lets go of a port, or nil.
func (t *target) leaverOf(port cloud.Port) (leaver *model.Instance) {
	for _, instance := range t.instances {
		switch {
		case !instance.Action.Destroys():
		case instance.Is(interfaceType) && instance.Before.Get("port_id").Text() == port.ID:
			return instance
		case instance.Is(serverType) && instance.Before.Get("id").Text() == port.DeviceID:
			leaver = instance
		}
	}
	return leaver
}

// checkHoldersSeen records what may hold a fixed address without being listed.
func (t *target) checkHoldersSeen(use portUse) {
	n := use.network
	if n.maker == nil && t.readable(t.Ports, model.PortInUse, "the ports", use.instance) && (n.Shared || n.ProjectID != t.ProjectID) {
		t.check.Assume(fmt.Sprintf("no other project holds the fixed addresses that the plan asks for on network %q", n.Name))
	}
}

func (t *target) claimAddresses(all *exclusives) {
	type fixed struct {
		network *network
		address string
	}
	for _, use := range t.ports {
		if use.count > 0 && use.network != nil && use.address != "" {
			t.checkHoldersSeen(use)
			all.of(fixed{use.network, use.address}, "address "+use.address, "IP address "+use.address+" already allocated").Claims.Take(use.instance, 1)
		}
	}
	for _, use := range t.ports {
		if limit := all.byKey[fixed{use.network, use.address}]; limit != nil && use.count < 0 {
			limit.Claims.Add(use.instance, use.step, -1, use.maybe)
		}
	}
	for _, port := range t.Ports.Data {
		for address := range port.Addresses {
			if limit := all.byKey[fixed{t.listedNetwork(port.NetworkID), address}]; limit != nil {
				limit.Used = 1
			}
		}
	}
}
