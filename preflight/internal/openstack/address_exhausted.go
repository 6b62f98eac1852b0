package openstack

import (
	"encoding/binary"
	"fmt"
	"net/netip"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

var addressExhausted = model.Rule{Name: model.AddressExhausted, Doc: `
Every port, server interface, floating IP and router gateway takes an IPv4
address from the allocation pools of its network. A floating IP quota says
nothing about how many are left. The project's own networks are counted from its
ports; shared and external ones need an identity that may read address use.`}

// A span is the IPv4 allocation pools of one subnet.
type span struct {
	ref         subnetRef
	cidr        string
	pools       [][2]string
	total, used int64
}

func checkAddresses(c *model.Check, site []*target) {
	type key struct {
		id    string
		maker *model.Instance
	}
	var order []key
	uses, owners := map[key][]portUse{}, map[key]*target{}
	for _, t := range site {
		for _, use := range t.ports {
			if use.network == nil || use.count == 0 {
				continue
			}
			k := key{use.network.ID, use.network.maker}
			if uses[k] = append(uses[k], use); owners[k] == nil {
				order, owners[k] = append(order, k), t
			}
		}
	}
	for _, k := range order {
		owners[k].checkNetwork(c, uses[k])
	}
}

func (t *target) checkNetwork(c *model.Check, uses []portUse) {
	n := uses[0].network
	var takers []*model.Instance
	for _, use := range uses {
		if use.count > 0 && use.charge != counted {
			takers = append(takers, use.instance)
		}
	}
	if len(takers) == 0 {
		return
	}
	spans, known := t.spansOf(n, takers)
	if !known || len(spans) == 0 {
		return
	}
	limit := func(name string, spans []span, wanted func(portUse) bool) model.Limit {
		l := model.Limit{
			Rule: model.AddressExhausted, Name: "the addresses of " + name, Error: "No more IP addresses available on network",
			Stage: model.AtBuild, Fix: "Add a subnet or widen its allocation pool, or release addresses that are idle.",
		}
		for _, s := range spans {
			l.Max, l.Used = l.Max+s.total, l.Used+s.used
		}
		for _, use := range uses {
			pooled := use.address == "" || slices.ContainsFunc(spans, func(s span) bool { return s.holds(use.address) })
			if pooled && wanted(use) {
				l.Claims.Add(use.instance, use.step, use.count, use.maybe)
			}
		}
		return l
	}
	inSpans := func(use portUse) bool {
		return use.subnet == subnetRef{} || slices.ContainsFunc(spans, func(s span) bool { return s.ref == use.subnet })
	}
	if finding, _ := c.Limit(limit(fmt.Sprintf("network %q", n.Name), spans, inSpans)); finding != nil || len(spans) == 1 {
		return
	}
	for i, s := range spans {
		c.Limit(limit("subnet "+s.cidr, spans[i:i+1], func(use portUse) bool { return use.subnet == s.ref }))
	}
}

// spansOf returns the network's IPv4 subnets as the plan leaves them.
func (t *target) spansOf(n *network, about []*model.Instance) (spans []span, known bool) {
	if n.maker == nil {
		if spans, known = t.existingSpans(n, about); !known {
			return nil, false
		}
	}
	for _, instance := range t.instances {
		if !instance.Is(subnetType) {
			continue
		}
		id, networkID := instance.Before.Get("id").Text(), instance.After.Get("network_id")
		maker, _ := instance.Linked(networkID, networkType)
		if instance.Action.Creates() && maker == nil && networkID.Pending() {
			// It may be the subnet that gives this network room.
			t.check.Unknown(model.AddressExhausted, instance, "network_id")
			return nil, false
		}
		var used int64
		at := slices.IndexFunc(spans, func(s span) bool { return id != "" && s.ref.id == id })
		regrown := at >= 0 && !instance.Action.Destroys() && len(instance.After.Get("allocation_pool").Items()) > 0
		if regrown {
			used = spans[at].used
		}
		if regrown || at >= 0 && instance.Action.Destroys() {
			spans = slices.Delete(spans, at, at+1)
		}
		if !regrown && (!instance.Action.Creates() || maker != n.maker || maker == nil && networkID.Text() != n.ID) {
			continue
		}
		made, ipv4, sized := plannedSpan(instance)
		if !sized {
			t.check.Unknown(model.AddressExhausted, instance, "cidr")
			return nil, false
		}
		if made.used = used; regrown {
			made.ref = subnetRef{id: id}
		}
		if ipv4 {
			spans = append(spans, made)
		}
	}
	return spans, true
}

func (t *target) existingSpans(n *network, about []*model.Instance) (spans []span, known bool) {
	// Without these, a router's gateway address would count against the pools.
	if n.ProjectID == t.ProjectID && (!t.readable(t.Subnets, model.AddressExhausted, "the subnets", about...) ||
		!t.readable(t.Ports, model.AddressExhausted, "the ports", about...)) {
		return nil, false
	}
	own := n.ProjectID == t.ProjectID && !n.Shared && !n.External
	if !own && !t.operatorReadable(t.Addresses, model.AddressExhausted, "address use", about...) {
		return nil, false
	}
	subnets := map[string]cloud.Subnet{}
	for _, subnet := range t.Subnets.Data {
		subnets[subnet.ID] = subnet
	}
	seen := false
	for _, use := range t.Addresses.Data {
		if seen = seen || use.NetworkID == n.ID; use.NetworkID == n.ID && isIPv4(use.CIDR) {
			s := span{subnetRef{id: use.SubnetID}, use.CIDR, subnets[use.SubnetID].Pools, use.Total, use.Used}
			// Neutron counts a router's gateway address as used, though it is in no pool.
			_, outside := t.ownAddresses(s)
			s.used = max(s.used-outside, 0)
			spans = append(spans, s)
		}
	}
	for _, id := range n.Subnets {
		subnet, listed := subnets[id]
		switch {
		case seen:
		case !own || !listed:
			t.check.Unchecked(model.AddressExhausted, fmt.Sprintf("the address use of network %q is not listed", n.Name), operatorCure, about...)
			return nil, false
		case isIPv4(subnet.CIDR):
			s := span{ref: subnetRef{id: id}, cidr: subnet.CIDR, pools: subnet.Pools, total: poolSize(subnet.Pools)}
			s.used, _ = t.ownAddresses(s)
			spans = append(spans, s)
		}
	}
	return spans, true
}

func (t *target) ownAddresses(s span) (inside, outside int64) {
	for _, port := range t.Ports.Data {
		for address, subnet := range port.Addresses {
			if subnet == s.ref.id && s.holds(address) {
				inside++
			} else if subnet == s.ref.id {
				outside++
			}
		}
	}
	return inside, outside
}

func plannedSpan(subnet *model.Instance) (s span, ipv4, sized bool) {
	after := subnet.After
	s = span{ref: subnetRef{maker: subnet}, cidr: after.Get("cidr").Text()}
	prefix, err := netip.ParsePrefix(s.cidr)
	if number(after.Get("ip_version")) == 6 || err == nil && !prefix.Addr().Is4() {
		return s, false, true
	}
	// Older providers call the block allocation_pools.
	for _, pool := range append(after.Get("allocation_pool").Items(), after.Get("allocation_pools").Items()...) {
		if pool.Get("start").Pending() || pool.Get("end").Pending() {
			return s, true, false
		}
		s.pools = append(s.pools, [2]string{pool.Get("start").Text(), pool.Get("end").Text()})
	}
	bits, given := after.Get("prefix_length").Int()
	if err == nil {
		bits, given = int64(prefix.Bits()), true
	}
	if s.total = poolSize(s.pools); len(s.pools) == 0 && given && bits > 0 && bits <= 32 {
		// All but the network's own address, the broadcast and the gateway.
		if s.total = max(int64(1)<<(32-bits)-3, 0); after.Get("no_gateway").True() {
			s.total++
		}
	}
	return s, true, given || len(s.pools) > 0
}

// holds is true for any address of the subnet if its pools are not known.
func (s span) holds(address string) bool {
	addr, err := netip.ParseAddr(address)
	if prefix, bad := netip.ParsePrefix(s.cidr); len(s.pools) == 0 {
		return err != nil || bad != nil || prefix.Contains(addr)
	}
	at := ipv4Number(address)
	return slices.ContainsFunc(s.pools, func(pool [2]string) bool { return ipv4Number(pool[0]) <= at && at <= ipv4Number(pool[1]) })
}

func poolSize(pools [][2]string) (size int64) {
	for _, pool := range pools {
		size += max(ipv4Number(pool[1])-ipv4Number(pool[0])+1, 0)
	}
	return size
}

func ipv4Number(address string) int64 {
	addr, err := netip.ParseAddr(address)
	if err != nil || !addr.Is4() {
		return -1
	}
	return int64(binary.BigEndian.Uint32(addr.AsSlice()))
}

func isIPv4(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && prefix.Addr().Is4()
}
