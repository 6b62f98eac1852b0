package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/internal/openstack/openstacktest"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestReferences(t *testing.T) {
	const (
		flavorUnknown = "incomplete image-flavor-mismatch? no-valid-host? not-found? quota-exceeded?"
		volumeUnknown = "incomplete multi-attach-conflict? not-found? volume-not-available?"
	)
	available := withVolume("available")
	run(t, []row{
		{"a misspelt flavor", hcl(server("nod", "debian", "")), nil, "fail not-found:1", `Did you mean "node"?`},
		{"two flavors of one name", nodes(1), func(o *cloud.OpenStack) { o.Flavors.Data = append(o.Flavors.Data, o.Flavors.Data[0]) },
			"fail not-found:1", "2 flavors"},
		{"OS_FLAVOR_ID beats the name", nodes(1), func(o *cloud.OpenStack) { o.Environment = map[string]string{"OS_FLAVOR_ID": "9"} },
			"fail not-found:1", `flavor "9"`},
		{"flavors that were not read", nodes(1), func(o *cloud.OpenStack) { o.Flavors.Status = cloud.Denied }, flavorUnknown, ""},
		{"a server that is gone", attach, all(available, func(o *cloud.OpenStack) { o.Servers.Data = nil }), "fail not-found:1", `server "s" does not exist`},
		{"servers that were not read", attach, all(available, withoutServers), "incomplete not-found? volume-not-available?", "the servers"},
		{"volumes that were not read", attach, all(available, withoutVolumes), volumeUnknown, "the volumes"},
		{"an administrator may use a foreign volume", attach, all(withServer, func(o *cloud.OpenStack) { o.Admin = true }), volumeUnknown, ""},
		{"another region", creates("networking_network_v2.n", 1, `{"region": "two"}`), nil, "incomplete quota-exceeded?", "in two"},
		{"another project", creates("networking_port_v2.p", 1, `{"network_id": "net", "tenant_id": "x"}`), nil,
			"incomplete address-exhausted? not-found? quota-exceeded?", "another project"},
	})
}

func TestIgnoringAMissingFlavorLeavesItsSizeUnknown(t *testing.T) {
	options := preflight.Options{Ignore: []preflight.Ignore{{Rule: "not-found"}}}
	result := ruletest.Check(t, openstacktest.Snapshot(openstacktest.Cloud()), options, hcl(server("nod", "debian", ""))(t))
	ruletest.Expect(t, result, "incomplete not-found:1 image-flavor-mismatch? no-valid-host? quota-exceeded?", "")
}
