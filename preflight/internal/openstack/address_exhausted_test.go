package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func ports(count, more string) string {
	return `
		resource "openstack_networking_port_v2" "p" {
			count = ` + count + `
			network_id = "net"
			` + more + `
		}`
}

func TestAddresses(t *testing.T) {
	// One address is free. Neutron's count has the gateway's, which is in no pool.
	nearlyFull := func(o *cloud.OpenStack) {
		o.Addresses = cloud.Known([]cloud.AddressUse{{NetworkID: "net", SubnetID: "sub", CIDR: "10.0.0.0/24", Total: 253, Used: 253}})
		o.Ports.Data = []cloud.Port{{ID: "router", NetworkID: "net", Addresses: map[string]string{"10.0.0.1": "sub"}}}
	}
	withSmallSubnet := func(o *cloud.OpenStack) {
		o.Networks.Data[0].Subnets = []string{"sub", "small"}
		small := cloud.Subnet{ID: "small", NetworkID: "net", CIDR: "10.1.0.0/29", Pools: [][2]string{{"10.1.0.2", "10.1.0.6"}}}
		o.Subnets.Data = append(o.Subnets.Data, small)
	}
	onSubnet := func(count, id string) ruletest.Input { return hcl(ports(count, "fixed_ip { subnet_id = "+id+" }")) }
	besideSubnetOn := func(network string) ruletest.Input {
		return hcl(ports("254", "") + `
			resource "openstack_networking_subnet_v2" "more" {
				network_id = ` + network + `
				cidr = "10.1.0.0/24"
			}`)
	}
	run(t, []row{
		{"a member counts its own subnet", hcl(ports("254", "")), nil, "fail address-exhausted:1", ""},
		{"a shared network needs an operator", hcl(ports("1", "")), func(o *cloud.OpenStack) { o.Networks.Data[0].Shared = true },
			"incomplete address-exhausted?", "address use"},
		{"the last address", hcl(ports("1", "")), nearlyFull, "pass", ""},
		{"the gateway could not be told apart", hcl(ports("1", "")), all(nearlyFull, withoutPorts), "incomplete address-exhausted?", "the ports"},
		{"a second subnet", besideSubnetOn(`"net"`), nil, "pass", ""},
		{"its network, later", besideSubnetOn("LATER"), nil, "incomplete address-exhausted? not-found?", "network_id of"},
		{"the large subnet", onSubnet("6", `"sub"`), withSmallSubnet, "pass", ""},
		{"the small subnet", onSubnet("6", `"small"`), withSmallSubnet, "fail address-exhausted:1", "10.1.0.0/29"},
		{"either, and both have room", onSubnet("5", "LATER"), withSmallSubnet, "pass", ""},
		{"either, and one is too small", onSubnet("6", "LATER"), withSmallSubnet, "incomplete address-exhausted?", "subnet_id of"},
	})
}
