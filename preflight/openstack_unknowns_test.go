package preflight_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

// What is not known gives neither a pass nor a fail. Each case has its twin in
// which the fact is known, to show that the fact decides.

// fromHCL loads a configuration in which the word LATER is a value that only the apply gives.
func fromHCL(t *testing.T, state, source string) *plan.Plan {
	t.Helper()
	dir := t.TempDir()
	source = strings.ReplaceAll(source, "LATER", "random_id.later.hex") + "\n" + `resource "random_id" "later" {}`
	err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600)
	if state != "" {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, "terraform.tfstate"), []byte(state), 0o600))
	}
	if err != nil {
		t.Fatal(err)
	}
	loaded, err := plan.Load(dir, plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func allOf(alterations ...func(*cloud.OpenStack)) func(*cloud.OpenStack) {
	return func(o *cloud.OpenStack) {
		for _, alter := range alterations {
			alter(o)
		}
	}
}

// withServer adds the server "s", of flavor node on host a.
func withServer(o *cloud.OpenStack) {
	o.Servers.Data = []cloud.Server{{ID: "s", Status: "ACTIVE", Host: "a", HostID: "a", UserID: "colleague", Flavor: o.Flavors.Data[0]}}
}

func withoutServers(o *cloud.OpenStack) {
	o.Servers = cloud.Section[[]cloud.Server]{Status: cloud.Denied}
}

func withoutPorts(o *cloud.OpenStack) { o.Ports = cloud.Section[[]cloud.Port]{Status: cloud.Denied} }

// changing turns the creation of one instance into another action.
func changing(action plan.Action, resource, before, after string) []*plan.Change {
	changes := creates(resource, 1, after)
	changes[0].Action, changes[0].Before = action, attributes(before)
	return changes
}

func TestUnreadComputeSections(t *testing.T) {
	attach := creates("compute_volume_attach_v2.data", 1, `{"volume_id": "v", "instance_id": "s"}`)
	volume := func(o *cloud.OpenStack) { o.Volumes.Data = []cloud.Volume{{ID: "v", Status: "available"}} }

	resize := changing(plan.Update, "compute_instance_v2.node",
		`{"id": "s", "flavor_name": "old", "image_id": "img"}`, `{"id": "s", "flavor_name": "node", "image_id": "img"}`)
	image := func(section cloud.Section[[]cloud.Image]) func(*cloud.OpenStack) {
		return allOf(withServer, func(o *cloud.OpenStack) { o.Images[cloud.ImageByID("img")] = section })
	}

	joiner := creates("compute_instance_v2.node", 1, `{"flavor_name": "node", "image_name": "debian", "scheduler_hints": [{"group": "g"}]}`)
	group := func(o *cloud.OpenStack) {
		o.ServerGroups.Data = []cloud.ServerGroup{{ID: "g", Policy: "soft-affinity", Members: []string{"s"}}}
		o.ComputeQuotas.Data["server_group_members"] = cloud.Quota{Limit: 1}
	}

	filtered := allOf(withSpecs("aggregate_instance_extra_specs:tier", "fast"),
		reservingA("tier", "fast", "filter_scheduler.enabled_filters", "AggregateInstanceExtraSpecsFilter"))
	runRuleCases(t, []ruleCase{
		{"an attachment to a server", attach, allOf(volume, withServer), report.Pass, ""},
		{"to one that is gone", attach, volume, report.Fail, `server \"s\" does not exist`},
		{"to one that could not be read", attach, allOf(volume, withoutServers), report.Incomplete, "the servers"},

		{"a resize whose image is gone", resize, image(cloud.Known([]cloud.Image{})), report.Pass, ""},
		{"whose image needs more", resize, image(cloud.Known([]cloud.Image{{MinRAMMB: 4096}})), report.Fail, "memory"},
		{"whose image could not be read", resize, image(cloud.Section[[]cloud.Image]{Status: cloud.Failed}), report.Incomplete, "image"},

		{"a colleague's member is not counted", joiner, allOf(group, withServer), report.Pass, ""},
		{"a member that may be a colleague's", joiner, allOf(group, withoutServers), report.Incomplete, "the servers"},

		{"an aggregate that admits", nodes(2), filtered, report.Pass, ""},
		{"aggregates that could not be read", nodes(2), allOf(filtered, func(o *cloud.OpenStack) {
			o.Hosts.Data.Aggregates, o.Hosts.Data.NovaHidden = nil, "403"
		}), report.Incomplete, "aggregates"},

		{"unified limits that are hidden", nodes(1), func(o *cloud.OpenStack) { o.UnifiedLimits.Status = cloud.Denied }, report.Pass, "unified limits"},
	})
}

func TestUnreadStorageSections(t *testing.T) {
	volume := creates("blockstorage_volume_v3.data", 1, `{"size": 60}`)
	pools := func(small, large string) func(*cloud.OpenStack) {
		return func(o *cloud.OpenStack) {
			o.Pools.Data = []cloud.Pool{{Name: "small", Zone: small, TotalGB: 50, FreeGB: 50}, {Name: "large", Zone: large, TotalGB: 100, FreeGB: 100}}
		}
	}
	typed := append(creates("blockstorage_volume_type_v3.t", 1, `{"name": "fast", "extra_specs": {"media": "ssd"}}`),
		creates("blockstorage_volume_v3.data", 1, `{"size": 1, "volume_type": "fast"}`)...)
	media := func(value string) func(*cloud.OpenStack) {
		return func(o *cloud.OpenStack) { o.Pools.Data[0].Capabilities = map[string][]string{"media": {value}} }
	}

	copied := creates("blockstorage_volume_v3.copy", 1, `{"size": 1, "snapshot_id": "snap"}`)
	source := func(o *cloud.OpenStack) {
		o.VolumeQuotas.Data["volumes_plain"] = cloud.Quota{Limit: 0}
		o.VolumeTypes.Data = append(o.VolumeTypes.Data, cloud.VolumeType{Name: "other", AllSpecs: true})
		o.Volumes.Data = []cloud.Volume{{ID: "v", Type: "other"}}
		o.VolumeSnapshots = cloud.Known([]cloud.VolumeSnapshot{{ID: "snap", Status: "available", SizeGB: 1, VolumeID: "v"}})
	}
	runRuleCases(t, []ruleCase{
		{"room in another zone", volume, pools("nova", "west"), report.Fail, "no-valid-backend"},
		{"room in a zone that is hidden", volume, pools("", ""), report.Incomplete, "which zone"},
		{"the only pool, and a type that is hidden", volume, func(o *cloud.OpenStack) { o.VolumeTypes.Data[0].AllSpecs = false }, report.Incomplete, "which pools serve"},

		{"a new type's capability is there", typed, media("ssd"), report.Pass, ""},
		{"it is not", typed, media("hdd"), report.Fail, "without media=ssd"},
		{"it was not kept", typed, nil, report.Incomplete, "which pools serve"},

		{"a copy has its source's type", copied, source, report.Pass, ""},
		{"its snapshot could not be read", copied, allOf(source, func(o *cloud.OpenStack) { o.VolumeSnapshots.Status = cloud.Denied }), report.Incomplete, "snapshots"},
		{"its volume could not be read", copied, allOf(source, func(o *cloud.OpenStack) {
			o.Volumes = cloud.Section[[]cloud.Volume]{Status: cloud.Denied}
		}), report.Incomplete, "the volumes"},
	})
}

func TestUnreadPorts(t *testing.T) {
	fixed := creates("networking_port_v2.p", 1, `{"network_id": "net", "fixed_ip": [{"subnet_id": "sub", "ip_address": "10.0.0.9"}]}`)
	unfixed := creates("networking_port_v2.p", 1, `{"network_id": "net"}`)
	// One address is free. Neutron's count has the gateway's, which is in no pool.
	used := func(o *cloud.OpenStack) {
		o.Addresses = cloud.Known([]cloud.AddressUse{{NetworkID: "net", SubnetID: "sub", CIDR: "10.0.0.0/24", Total: 253, Used: 253}})
		o.Ports.Data = []cloud.Port{{ID: "router", NetworkID: "net", Addresses: map[string]string{"10.0.0.1": "sub"}}}
	}
	foreign := func(o *cloud.OpenStack) {
		used(o)
		o.Networks.Data[0].ProjectID, o.Addresses.Data[0].Used = "other", 1
	}
	runRuleCases(t, []ruleCase{
		{"the last address", unfixed, used, report.Pass, ""},
		{"the gateway could not be told apart", unfixed, allOf(used, withoutPorts), report.Incomplete, "the ports"},
		{"a fixed address on another project's network", fixed, foreign, report.Pass, "no other project holds"},
		{"its holders could not be read", fixed, allOf(foreign, withoutPorts), report.Incomplete, "port-in-use"},
	})
}

func TestValuesThatOnlyTheApplyGives(t *testing.T) {
	hcl := func(source string) []*plan.Change { return fromHCL(t, "", source).Changes }
	server := func(flavor, image, more string) string {
		return "\n" + `resource "openstack_compute_instance_v2" "s" {
			flavor_name = "` + flavor + `"
			image_name = "` + image + `"
			` + more + `
		}`
	}
	flavor := func(cpus string) []*plan.Change {
		return hcl(`resource "openstack_compute_flavor_v2" "f" {
			name = "new"
			vcpus = 1
			ram = 512
			disk = 1
			extra_specs = { "resources:VCPU" = ` + cpus + ` }
		}` + server("new", "debian", ""))
	}
	image := func(ram string) []*plan.Change {
		return hcl(`resource "openstack_images_image_v2" "i" {
			name = "new"
			min_ram_mb = ` + ram + `
		}` + server("node", "new", ""))
	}
	zone := func(name, host string) []*plan.Change {
		return hcl(`resource "openstack_compute_aggregate_v2" "a" {
			name = "new"
			zone = ` + name + `
			hosts = [` + host + `]
		}` + server("node", "debian", "availability_zone = \"east\"\ncount = 3"))
	}
	attach := func(flag string) []*plan.Change {
		return hcl(`resource "openstack_compute_volume_attach_v2" "a" {
			volume_id = "v"
			instance_id = "s"
			multiattach = ` + flag + `
		}`)
	}
	shared := allOf(withServer, func(o *cloud.OpenStack) {
		o.Volumes.Data = []cloud.Volume{{ID: "v", Status: "available", Multiattach: true}}
	})
	subnet := func(network string) []*plan.Change {
		return hcl(`resource "openstack_networking_subnet_v2" "more" {
			network_id = ` + network + `
			cidr = "10.1.0.0/24"
		}
		resource "openstack_networking_port_v2" "p" {
			count = 254
			network_id = "net"
		}`)
	}
	group := func(drop string) []*plan.Change {
		return hcl(`resource "openstack_networking_secgroup_v2" "g" { delete_default_rules = ` + drop + ` }`)
	}
	runRuleCases(t, []ruleCase{
		{"a flavor's spec", flavor("9"), nil, report.Fail, "no-valid-host"},
		{"a flavor's spec, later", flavor("LATER"), nil, report.Incomplete, "extra specs"},
		{"an image's need", image("9999"), nil, report.Fail, "image-flavor-mismatch"},
		{"an image's need, later", image("LATER"), nil, report.Incomplete, "min_ram_mb"},
		{"a new zone", zone(`"east"`, `"a"`), nil, report.Fail, "outside zone east"},
		{"its hosts, later", zone(`"east"`, "LATER"), nil, report.Incomplete, "hosts of"},
		{"its name, later", zone("LATER", `"a"`), nil, report.Incomplete, "not known yet"},
		{"multiattach", attach("false"), shared, report.Fail, "multiattach = true"},
		{"multiattach, later", attach(`LATER == ""`), shared, report.Incomplete, "multiattach of"},
		{"a second subnet", subnet(`"net"`), nil, report.Pass, ""},
		{"its network, later", subnet("LATER"), nil, report.Incomplete, "network_id of"},
		{"a group's default rules", group("false"), nil, report.Pass, ""},
		{"a group's default rules, later", group(`LATER == ""`), nil, report.Incomplete, "delete_default_rules of"},
	})
}

// A real plan would notice that the volume is gone, and create it again.
func TestWhatAStaleStateNamesIsNoNotFound(t *testing.T) {
	p := fromHCL(t, `{"version": 4, "resources": [{"mode": "managed", "type": "openstack_blockstorage_volume_v3", "name": "data",
		"provider": "provider[\"registry.opentofu.org/terraform-provider-openstack/openstack\"]",
		"instances": [{"attributes": {"id": "gone", "size": 10}}]}]}`, `
		resource "openstack_blockstorage_volume_v3" "data" { size = 10 }
		resource "openstack_compute_volume_attach_v2" "data" {
			instance_id = "s"
			volume_id   = openstack_blockstorage_volume_v3.data.id
		}`)
	target := testCloud()
	withServer(target)
	result := check(t, &cloud.Snapshot{OpenStack: []*cloud.OpenStack{target}}, p)
	if result.Verdict != report.Incomplete || len(result.Unchecked) != 1 || result.Unchecked[0].Rule != "plan-incomplete" {
		t.Errorf("got %s with %+v and %+v", result.Verdict, result.Findings, result.Unchecked)
	}
}
