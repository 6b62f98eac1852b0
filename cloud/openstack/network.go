package openstack

import (
	"context"
	"net/url"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// neutronList names the fields, which spares Neutron most of its policy checks.
func neutronList(collection string, fields ...string) call {
	return call{path: collection, key: collection, query: url.Values{"fields": fields}}
}

func (p *pass) readNetworks(context.Context) ([]cloud.Network, error) { return p.networks() }

func (p *pass) listNetworks(ctx context.Context) ([]cloud.Network, error) {
	type network struct {
		cloud.Network
		RouterExternal bool `json:"router:external"`
	}
	c := neutronList("networks", "id", "name", "project_id", "router:external", "shared", "subnets", "tags")
	listed, err := listSurely[network](ctx, p.own.neutron, c, c.firstOnly())
	// An administrator is shown the private networks of every project.
	hidden := map[string]int{}
	var kept []network
	for _, n := range listed {
		if p.target.Admin && p.isForeign(n.ProjectID) && !n.Shared && !n.RouterExternal {
			hidden[n.Name]++
		} else {
			kept = append(kept, n)
		}
	}
	return convertAll(kept, func(n network) cloud.Network {
		n.External, n.Subnets, n.Tags = n.RouterExternal, sorted(n.Subnets), sorted(n.Tags)
		n.Namesakes = hidden[n.Name]
		return n.Network
	}, func(n cloud.Network) string { return n.ID }), err
}

func (p *pass) visibleNetworks() (map[string]bool, error) {
	networks, err := p.networks()
	visible := map[string]bool{}
	for _, network := range networks {
		visible[network.ID] = true
	}
	return visible, err
}

func (p *pass) readSubnets(ctx context.Context) ([]cloud.Subnet, error) {
	type subnet struct {
		cloud.Subnet
		AllocationPools []struct{ Start, End string } `json:"allocation_pools"`
	}
	c := neutronList("subnets", "id", "name", "network_id", "cidr", "gateway_ip", "allocation_pools")
	listed, err := listSurely[subnet](ctx, p.own.neutron, c, c.firstOnly())
	if err == nil && p.target.Admin {
		var visible map[string]bool
		visible, err = p.visibleNetworks()
		listed = slices.DeleteFunc(listed, func(s subnet) bool { return !visible[s.NetworkID] })
	}
	return convertAll(listed, func(s subnet) cloud.Subnet {
		for _, pool := range s.AllocationPools {
			s.Pools = append(s.Pools, [2]string{pool.Start, pool.End})
		}
		slices.SortFunc(s.Pools, func(a, b [2]string) int { return slices.Compare(a[:], b[:]) })
		return s.Subnet
	}, func(s cloud.Subnet) string { return s.ID }), err
}

func (p *pass) readPorts(ctx context.Context) ([]cloud.Port, error) {
	type port struct {
		cloud.Port
		FixedIPs []struct {
			Address  string `json:"ip_address"`
			SubnetID string `json:"subnet_id"`
		} `json:"fixed_ips"`
	}
	c := neutronList("ports", "id", "name", "network_id", "device_id", "device_owner", "fixed_ips")
	listed, err := listCounted[port](ctx, p.own.neutron, c.with("project_id", p.target.ProjectID), p.networkCounted)
	return convertAll(listed, func(port port) cloud.Port {
		addresses := map[string]string{}
		for _, ip := range port.FixedIPs {
			addresses[ip.Address] = ip.SubnetID
		}
		port.Addresses = nilIfEmpty(addresses)
		return port.Port
	}, func(port cloud.Port) string { return port.ID }), err
}

func (p *pass) readFloatingIPs(ctx context.Context) ([]cloud.FloatingIP, error) {
	type floatingIP struct {
		ID        string
		Address   string `json:"floating_ip_address"`
		NetworkID string `json:"floating_network_id"`
		PortID    string `json:"port_id"`
	}
	c := neutronList("floatingips", "id", "floating_ip_address", "floating_network_id", "port_id")
	listed, err := listCounted[floatingIP](ctx, p.own.neutron, c.with("project_id", p.target.ProjectID), p.networkCounted)
	return convertAll(listed, func(ip floatingIP) cloud.FloatingIP { return cloud.FloatingIP(ip) },
		func(ip cloud.FloatingIP) string { return ip.ID }), err
}

func (p *pass) readAddresses(ctx context.Context) ([]cloud.AddressUse, error) {
	const mostAddresses = 1 << 40
	type availability struct {
		NetworkID string `json:"network_id"`
		Subnets   []struct {
			ID    string `json:"subnet_id"`
			CIDR  string
			Total number `json:"total_ips"`
			Used  number `json:"used_ips"`
		} `json:"subnet_ip_availability"`
	}
	networks := start(p.visibleNetworks)
	listed, err := list[availability](ctx, p.admin.neutron, call{path: "network-ip-availabilities", key: "network_ip_availabilities"})
	visible, networksErr := networks()
	if err != nil {
		return nil, err
	} else if networksErr != nil {
		return nil, networksErr
	}

	var uses []cloud.AddressUse
	shown := 0
	for _, network := range listed {
		if !visible[network.NetworkID] {
			continue
		}
		shown++
		for _, subnet := range network.Subnets {
			uses = append(uses, cloud.AddressUse{
				NetworkID: network.NetworkID, SubnetID: subnet.ID, CIDR: subnet.CIDR,
				Total: int64(min(subnet.Total.value, mostAddresses)), Used: int64(subnet.Used.value),
			})
		}
	}
	// Policy answers a member with 200 and an empty list.
	if shown < len(visible) || len(listed) == 0 && !p.admin.session.token.isAdmin() {
		return nil, source.Denied("neutron shows address use only to an administrator")
	}
	return convertAll(uses, func(u cloud.AddressUse) cloud.AddressUse { return u },
		func(u cloud.AddressUse) string { return u.SubnetID }), nil
}
