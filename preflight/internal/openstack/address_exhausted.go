package openstack

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var addressExhausted = Rule{Kind: rule.AddressExhausted, Run: eachSite(checkAddresses), Doc: `
Every port, server interface, floating IP and router gateway takes an IPv4
address from the allocation pools of its network. A floating IP quota says
nothing about how many are left. The project's own networks are counted from its
ports; shared and external ones need an identity that may read address use.`}

// A networkUse is all the ports that come to one network or leave it.
type networkUse struct {
	network demand.Object
	ports   []demand.PortUse
	// takers can be refused for want of an address. viewer is the first one's target.
	takers []*apply.Instance
	viewer *demand.Target
}

func checkAddresses(pass *rule.Pass, site demand.Site) {
	for _, use := range usesByNetwork(pass, site) {
		if len(use.takers) == 0 {
			continue
		}
		subnets, known := use.viewer.SubnetsOf(use.network).Get(pass, use.takers...)
		ipv4 := slices.DeleteFunc(slices.Clone(subnets), func(s demand.Subnet) bool { return !s.IPv4 })
		if !known || len(ipv4) == 0 {
			continue
		}
		judge := func(name string, among []demand.Subnet) *rule.Excess {
			limit := addressLimit(name, among, use.ports, len(among) == len(subnets))
			for _, free := range site.UnknownFrees() {
				limit.Claims.MayFree(free.Instance, limit.Used, free.Doubt)
			}
			return pass.Limit(limit)
		}
		if judge(use.viewer.NetworkLabel(use.network), ipv4) != nil || len(ipv4) == 1 {
			continue
		}
		// A port that names no subnet takes any that has room.
		use.ports = slices.DeleteFunc(use.ports, func(port demand.PortUse) bool {
			subnet, named := port.Subnet.Get(rule.Aside)
			return named && subnet == demand.Object{}
		})
		for i, subnet := range ipv4 {
			judge("subnet "+subnet.CIDR, ipv4[i:i+1])
		}
	}
}

func usesByNetwork(pass *rule.Pass, site demand.Site) (uses []*networkUse) {
	byNetwork := map[demand.Object]*networkUse{}
	for _, t := range site {
		for _, port := range t.PortUses.Get(pass) {
			takes := port.Count > 0 && port.Charge != demand.Unchecked
			networks, known := port.Networks.Get(pass, port.Instance)
			if takes && !known {
				t.AskForAddresses()
			}
			if len(networks) > 1 && port.Doubt == nil {
				port.Doubt = rule.UnknownArgument{Instance: port.Instance, Name: "the network"}
			}
			for _, network := range networks {
				use := byNetwork[network]
				if use == nil {
					use = &networkUse{network: network}
					byNetwork[network] = use
					uses = append(uses, use)
				}
				use.ports = append(use.ports, port)
				if takes {
					use.takers = append(use.takers, port.Instance)
					use.viewer = cmp.Or(use.viewer, t)
				}
			}
		}
	}
	return uses
}

// addressLimit is the question whether the ports fit in the subnets' allocation pools.
// Whole means that the network has no other subnet.
func addressLimit(name string, subnets []demand.Subnet, ports []demand.PortUse, whole bool) rule.Limit {
	limit := rule.Limit{
		Name:  "the addresses of " + name,
		Stage: rule.AtBuild,
		Error: "No more IP addresses available on network",
		Fix:   "Add a subnet or widen its allocation pool, or release addresses that are idle.",
	}
	for _, subnet := range subnets {
		limit.Max += subnet.Total
		limit.Used += subnet.Used
	}
	for _, port := range ports {
		// What is not known of a port makes its claim one that may or may not count.
		wanted, _ := port.Subnet.Get(rule.Aside)
		address, _ := port.Address.Get(rule.Aside)
		doubt := cmp.Or(port.Doubt, port.Address.Doubt())
		if !whole {
			doubt = cmp.Or(doubt, port.Subnet.Doubt())
		}
		serves := func(s demand.Subnet) bool {
			return (wanted == demand.Object{} || wanted == s.Object) && (address == "" || s.InPool(address))
		}
		if slices.ContainsFunc(subnets, serves) {
			limit.Claims.Add(rule.Claim{Instance: port.Instance, Step: port.Step, Amount: port.Count, Doubt: doubt})
		}
	}
	return limit
}
