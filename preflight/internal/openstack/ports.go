package openstack

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A portUse is a port that comes (1) or goes (-1), with the address that it holds.
type portUse struct {
	instance *model.Instance
	step     order.Step
	count    int64
	charge   portCharge
	// network is nil if the port takes no address, or its network is not known.
	network *network
	subnet  subnetRef
	// address is a fixed one, which may lie outside the allocation pools.
	address string
	maybe   bool
}

// A portCharge says how a port bears on the project's port quota.
type portCharge int

const (
	charged portCharge = iota
	// counted ports are in the usage, but Neutron makes them without a check.
	counted
	uncharged
)

func (t *target) readPorts() {
	for _, instance := range t.instances {
		if instance.Action.Destroys() {
			t.freePorts(instance)
		}
		if instance.Action.Creates() {
			t.takePorts(instance)
		}
	}
}

func (t *target) takePorts(instance *model.Instance) {
	after := instance.After
	use := portUse{instance: instance, step: instance.Take, count: 1}
	byID := func(argument string) *network {
		return t.findNetwork(instance, name{after.Get(argument), argument, true})
	}
	switch {
	case instance.Is(serverType):
		t.takeServerPorts(use)
		return
	case instance.Is(portType):
		if use.network = byID("network_id"); after.Get("no_fixed_ip").True() {
			use.network = nil
		}
		for i, fixed := range after.Get("fixed_ip").Items() {
			if i > 0 {
				t.ports, use.charge = append(t.ports, use), uncharged
			}
			use.subnet, use.address = t.subnetOf(instance, fixed.Get("subnet_id")), fixed.Get("ip_address").Text()
		}
	case instance.Is(interfaceType) && !after.Get("port_id").Unset():
		t.holdPort(instance, after.Get("port_id"))
		return
	case instance.Is(interfaceType):
		use.network, use.address = byID("network_id"), after.Get("fixed_ip").Text()
	case instance.Is(routerInterfaceType) && after.Get("port_id").Unset():
		use.charge = counted // Its address is the gateway's, which is in no pool.
	case instance.Is(routerType) && !after.Get("external_network_id").Unset():
		use.charge, use.network = uncharged, byID("external_network_id")
	case instance.Is(floatingIPTypes...):
		pool := after.Get("pool")
		if pool.Unset() {
			pool = plan.ValueOf(t.Environment["OS_POOL_NAME"])
		}
		use.charge, use.network = uncharged, t.findNetwork(instance, name{pool, "pool", false})
		use.subnet = t.subnetOf(instance, after.Get("subnet_id"))
	case instance.Is(subnetType) && after.Get("enable_dhcp").Text() != "false":
		use.charge, use.network, use.subnet = counted, byID("network_id"), subnetRef{maker: instance}
		use.count, use.maybe = t.dhcpPorts()
	default:
		return
	}
	t.ports = append(t.ports, use)
}

// dhcpPorts tells from the project's other networks how many ports a new subnet gets.
func (t *target) dhcpPorts() (count int64, maybe bool) {
	byNetwork := map[string]int64{}
	for _, port := range t.Ports.Data {
		if port.DeviceOwner == "network:dhcp" || port.DeviceOwner == "network:distributed" {
			byNetwork[port.NetworkID]++
			count = max(count, byNetwork[port.NetworkID])
		}
	}
	hasExample := slices.ContainsFunc(t.Networks.Data, func(n cloud.Network) bool { return n.ProjectID == t.ProjectID && len(n.Subnets) > 0 })
	if count == 0 && (!hasExample || !t.Ports.OK()) {
		return 1, true
	}
	return count, false
}

func (t *target) takeServerPorts(use portUse) {
	instance, blocks := use.instance, use.instance.After.Get("network")
	switch {
	case blocks.Pending():
		t.check.Unknown(model.QuotaExceeded, instance, "network")
	case len(blocks.Items()) == 0 && instance.After.Get("network_mode").Text() != "none":
		if use.network = t.onlyNetwork(instance); use.network != nil {
			t.ports = append(t.ports, use)
		}
	}
	for _, block := range blocks.Items() {
		port, wanted := block.Get("port"), name{block.Get("uuid"), "network.uuid", true}
		if wanted.value.Unset() || wanted.value.Hidden() && block.Get("name").Text() != "" {
			wanted = name{block.Get("name"), "network.name", false}
		}
		use.network, use.address, use.maybe = nil, block.Get("fixed_ip_v4").Text(), false
		switch {
		case port.Hidden() && wanted.text() == "":
			// Either a port of the plan's, which is counted already, or a new network.
			use.maybe = len(t.planned.byType[portType]) > 0
			if len(t.planned.byType[networkType]) == 0 {
				continue
			}
			if !use.maybe {
				t.check.Unknown(model.AddressExhausted, instance, "the network")
			}
		case !port.Unset() && !port.Hidden():
			t.holdPort(instance, port)
			continue
		default:
			use.network = t.findNetwork(instance, wanted)
		}
		t.ports = append(t.ports, use)
	}
}

func (t *target) freePorts(instance *model.Instance) {
	before := instance.Before
	free := func(charge portCharge, networkID, subnetID, address string) {
		t.ports = append(t.ports, portUse{
			instance: instance, step: instance.Free, count: -1, charge: charge,
			network: t.listedNetwork(networkID), subnet: subnetRef{id: subnetID}, address: address,
		})
	}
	switch {
	case instance.Is(serverType) && t.serversByID[before.Get("id").Text()] != nil && t.Ports.OK():
		// Nova deletes only the ports that it made, and a failed build made none.
		for _, port := range t.Ports.Data {
			if port.DeviceID == before.Get("id").Text() && !t.managesPort(port.ID, before) {
				address := cmp.Or(sortedKeys(port.Addresses)...)
				free(charged, port.NetworkID, port.Addresses[address], address)
			}
		}
	case instance.Is(serverType):
		for _, block := range before.Get("network").Items() {
			if block.Get("port").Unset() {
				free(charged, block.Get("uuid").Text(), "", block.Get("fixed_ip_v4").Text())
				t.ports[len(t.ports)-1].maybe = true
			}
		}
	case instance.Is(portType):
		free(charged, before.Get("network_id").Text(), before.Get("fixed_ip").First().Get("subnet_id").Text(), before.Get("all_fixed_ips").First().Text())
	case instance.Is(interfaceType) && !t.managesPort(before.Get("port_id").Text(), plan.Value{}):
		free(charged, before.Get("network_id").Text(), "", before.Get("fixed_ip").Text())
	case instance.Is(routerInterfaceType):
		free(counted, "", "", "")
	case instance.Is(routerType):
		free(uncharged, before.Get("external_network_id").Text(), "", "")
	case instance.Is(floatingIPTypes...):
		if at := slices.IndexFunc(t.Networks.Data, func(n cloud.Network) bool { return n.Name == before.Get("pool").Text() }); at >= 0 {
			free(uncharged, t.Networks.Data[at].ID, before.Get("subnet_id").Text(), "")
		}
	}
}

// managesPort reports whether a port was handed to its server, and so outlives it.
func (t *target) managesPort(id string, server plan.Value) bool {
	if t.managedPorts == nil {
		t.managedPorts = map[string]bool{}
		for _, instance := range t.instances {
			if instance.Is(portType) {
				t.managedPorts[instance.Before.Get("id").Text()] = true
			}
		}
	}
	return t.managedPorts[id] || slices.ContainsFunc(server.Get("network").Items(), func(block plan.Value) bool { return block.Get("port").Text() == id })
}
