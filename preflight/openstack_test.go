package preflight_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/report"
)

// These tests cover what the lab cannot show, on a made-up cloud.

func testHost(name string, cpus, gib int64) cloud.Host {
	inventory := func(total int64) cloud.Inventory {
		return cloud.Inventory{Capacity: total, Total: total, MaxUnit: total}
	}
	return cloud.Host{Name: name, Service: name, Providers: []cloud.Provider{{Name: name, Inventories: map[string]cloud.Inventory{
		"VCPU": inventory(cpus), "MEMORY_MB": inventory(gib * 1024), "DISK_GB": inventory(1000),
	}}}}
}

// testCloud has two hosts that hold two servers of flavor "node" each.
func testCloud() *cloud.OpenStack {
	unlimited := func(names ...string) cloud.Section[map[string]cloud.Quota] {
		quotas := map[string]cloud.Quota{}
		for _, name := range names {
			quotas[name] = cloud.Quota{Limit: -1}
		}
		return cloud.Known(quotas)
	}
	return &cloud.OpenStack{
		Name: "test", Region: "one", Project: "demo", ProjectID: "demo-id",
		Hosts:   cloud.Known(cloud.Hosts{Hosts: []cloud.Host{testHost("a", 4, 64), testHost("b", 4, 64)}}),
		Flavors: cloud.Known([]cloud.Flavor{{ID: "1", Name: "node", VCPUs: 2, RAMMB: 2048, DiskGB: 10, ExtraSpecs: map[string]string{}}}),
		Images: map[string]cloud.Section[[]cloud.Image]{
			cloud.ImageByName("debian"): cloud.Known([]cloud.Image{{ID: "img", Name: "debian", Status: "active", DiskFormat: "raw"}}),
		},
		Servers: cloud.Known([]cloud.Server{}), ServerGroups: cloud.Known([]cloud.ServerGroup{}), ComputeZones: cloud.Known([]string{"nova"}),
		Volumes: cloud.Known([]cloud.Volume{}), VolumeTypes: cloud.Known([]cloud.VolumeType{{Name: "plain", Default: true, AllSpecs: true}}),
		Pools:    cloud.Known([]cloud.Pool{{Name: "p", Zone: "nova", TotalGB: 100, FreeGB: 100}}),
		Networks: cloud.Known([]cloud.Network{{ID: "net", Name: "private", ProjectID: "demo-id", Subnets: []string{"sub"}}}),
		Subnets:  cloud.Known([]cloud.Subnet{{ID: "sub", NetworkID: "net", CIDR: "10.0.0.0/24", Pools: [][2]string{{"10.0.0.2", "10.0.0.254"}}}}),
		Ports:    cloud.Known([]cloud.Port{}),

		ComputeQuotas: unlimited("instances", "cores", "ram"),
		VolumeQuotas:  unlimited("volumes", "gigabytes"),
		NetworkQuotas: unlimited("network", "subnet", "port"),
	}
}

func attributes(text string) plan.Value {
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		panic(err)
	}
	return plan.ValueOf(decoded)
}

// creates returns n new instances of a resource such as "compute_instance_v2.node".
func creates(resource string, n int, after string) (changes []*plan.Change) {
	kind, name, _ := strings.Cut(resource, ".")
	block := &plan.Block{Provider: &plan.Provider{Name: "openstack"}, Repeat: "count"}
	for i := range n {
		changes = append(changes, &plan.Change{
			Address: plan.Address{Type: "openstack_" + kind, Name: name, Key: fmt.Sprintf("[%d]", i)},
			Action:  plan.Create, After: attributes(after), Block: block,
		})
	}
	return changes
}

func nodes(n int) []*plan.Change {
	return creates("compute_instance_v2.node", n, `{"flavor_name": "node", "image_name": "debian"}`)
}

type ruleCase struct {
	name    string
	changes []*plan.Change
	alter   func(o *cloud.OpenStack)
	want    report.Verdict
	// says is a part of the report's JSON.
	says string
}

func runRuleCases(t *testing.T, cases []ruleCase) {
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			target := testCloud()
			if test.alter != nil {
				test.alter(target)
			}
			result := check(t, &cloud.Snapshot{OpenStack: []*cloud.OpenStack{target}}, &plan.Plan{Name: "test", Changes: test.changes})
			result.Demand = nil
			text, _ := json.Marshal(result)
			if result.Verdict != test.want || !strings.Contains(string(text), test.says) {
				t.Errorf("want %s with %q, got %s", test.want, test.says, text)
			}
		})
	}
}

func withSpecs(specs ...string) func(*cloud.OpenStack) {
	return func(o *cloud.OpenStack) {
		for i := 0; i < len(specs); i += 2 {
			o.Flavors.Data[0].ExtraSpecs[specs[i]] = specs[i+1]
		}
	}
}

// reservingA puts host a in an aggregate, and sets one key of nova.conf.
func reservingA(key, value, setting, to string) func(*cloud.OpenStack) {
	return func(o *cloud.OpenStack) {
		o.Hosts.Data.Aggregates = []cloud.Aggregate{{Name: "x", Services: []string{"a"}, Metadata: map[string]string{key: value}}}
		o.NovaConf = map[string]string{setting: to}
	}
}

func TestHostRules(t *testing.T) {
	const filters = "filter_scheduler.enabled_filters"
	bareMetal := func(o *cloud.OpenStack) {
		withSpecs("resources:VCPU", "0", "resources:MEMORY_MB", "0", "resources:DISK_GB", "0", "resources:CUSTOM_GOLD", "1")(o)
		o.Hosts.Data.Hosts[0].Providers[0].Inventories = map[string]cloud.Inventory{"CUSTOM_GOLD": {Capacity: 1, Total: 1}}
	}
	statistics := func(o *cloud.OpenStack) { o.Hosts.Data.FromStatistics = true }
	goingStack := creates("orchestration_stack_v1.old", 1, `{}`)[0]
	goingStack.Action = plan.Delete
	runRuleCases(t, []ruleCase{
		{"just fits", nodes(4), nil, report.Pass, ""},
		{"one too many", nodes(5), nil, report.Fail, `"count":4`},
		{"bare metal fits", nodes(1), bareMetal, report.Pass, ""},
		{"bare metal is short", nodes(2), bareMetal, report.Fail, "1 without CUSTOM_GOLD"},
		{"a malformed spec is ignored", nodes(4), withSpecs("resources:VCPU", "many", "resources:gold", "1"), report.Pass, ""},
		{"huge pages cannot pass", nodes(1), withSpecs("hw:mem_page_size", "large"), report.Incomplete, "memory pages"},
		{"huge pages can be short", nodes(5), withSpecs("hw:mem_page_size", "large"), report.Fail, ""},
		{"PCI cannot pass", nodes(1), withSpecs("pci_passthrough:alias", "gpu:1"), report.Incomplete, "PCI"},
		{"pinning falls back on VCPU", nodes(4), withSpecs("hw:cpu_policy", "dedicated"), report.Incomplete, "pinned"},
		{"mixed pinning needs PCPU", nodes(1), withSpecs("hw:cpu_policy", "mixed", "hw:cpu_dedicated_mask", "^0"), report.Fail, "without PCPU"},
		{"tenant isolation", nodes(3), reservingA("filter_tenant_id", "other", filters, "AggregateMultiTenancyIsolation"), report.Fail, "other projects"},
		{"the project's own aggregate", nodes(3), reservingA("filter_tenant_id1", "demo-id", "scheduler.limit_tenants_to_placement_aggregate", "true"), report.Fail, "outside the project"},
		{"type affinity", nodes(3), reservingA("instance_type", "big, huge", filters, "AggregateTypeAffinityFilter"), report.Fail, "other flavors"},
		{"type affinity admits", nodes(4), reservingA("instance_type", "big, node", filters, "AggregateTypeAffinityFilter"), report.Pass, ""},
		{"an isolated aggregate", nodes(3), reservingA("trait:CUSTOM_X", "required", "scheduler.enable_isolated_aggregate_filtering", "true"), report.Fail, "isolated"},
		{"an instance cap", nodes(4), reservingA("max_instances_per_host", "1", filters, "AggregateNumInstancesFilter"), report.Fail, "1 at max_instances_per_host"},
		{"an unknown filter", nodes(1), reservingA("k", "v", filters, "ComputeFilter,BlazarFilter"), report.Incomplete, "BlazarFilter"},
		{"statistics fit at the low ratios", nodes(16), statistics, report.Pass, "ratios are assumed"},
		{"statistics fit only at the high ratios", nodes(17), statistics, report.Incomplete, "ratios are not known"},
		{"statistics are short at any ratio", nodes(65), statistics, report.Fail, ""},
		{"down hosts are hidden", nodes(1), func(o *cloud.OpenStack) { o.Hosts.Data.NovaHidden = "403" }, report.Incomplete, "down"},
		{"two flavors of one name", nodes(1), func(o *cloud.OpenStack) { o.Flavors.Data = append(o.Flavors.Data, o.Flavors.Data[0]) }, report.Fail, "2 flavors"},
		{"OS_FLAVOR_ID beats the name", nodes(1), func(o *cloud.OpenStack) { o.Environment = map[string]string{"OS_FLAVOR_ID": "9"} }, report.Fail, "not-found"},
		{"unread flavors leave the quota unchecked", nodes(1), func(o *cloud.OpenStack) { o.Flavors.Status = cloud.Denied }, report.Incomplete, "quota-exceeded"},
		{"a member is told what was checked", nodes(1), func(o *cloud.OpenStack) { o.Hosts.Status = cloud.Denied }, report.Incomplete, "in quotas, volumes"},
		{"Magnum", creates("containerinfra_cluster_v1.k", 1, `{}`), nil, report.Incomplete, "Magnum"},
		{"a stack that goes may cure a shortage", append(nodes(5), goingStack), nil, report.Incomplete, "gives enough back through Heat"},
		{"a stack that goes takes nothing", append(nodes(4), goingStack), nil, report.Pass, ""},
		{"a stack that goes cures no mistake", append(nodes(1), goingStack), func(o *cloud.OpenStack) { o.Flavors.Data = nil }, report.Fail, "not-found"},
		{"hidden specs may cure a shortage", nodes(5), func(o *cloud.OpenStack) { o.Flavors.Data[0].SpecsHidden = true }, report.Incomplete, "may be short"},
		{"DNS is passed over", creates("dns_zone_v2.z", 1, `{}`), nil, report.Pass, ""},
		{"another region", creates("networking_network_v2.n", 1, `{"region": "two"}`), nil, report.Incomplete, "in two"},
	})
}

func TestStorageAndNetworkRules(t *testing.T) {
	volumes := func(n int) []*plan.Change { return creates("blockstorage_volume_v2.data", n, `{"size": 60}`) }
	attach := creates("compute_volume_attach_v2.data", 1, `{"volume_id": "v", "instance_id": "s"}`)
	volume := func(status string) func(*cloud.OpenStack) {
		return func(o *cloud.OpenStack) {
			withServer(o)
			o.Volumes.Data = []cloud.Volume{{ID: "v", Status: status}}
		}
	}
	zones := func(o *cloud.OpenStack) {
		o.Pools.Data = []cloud.Pool{{Name: "e", Zone: "east", TotalGB: 200, FreeGB: 200}, {Name: "w", Zone: "west", TotalGB: 100, FreeGB: 100}}
	}
	port := func(n int, address string) []*plan.Change {
		return creates("networking_port_v2.p", n, `{"network_id": "net", "fixed_ip": [{"subnet_id": "sub", "ip_address": "`+address+`"}]}`)
	}
	runRuleCases(t, []ruleCase{
		{"a provider v2 volume", volumes(2), nil, report.Fail, "no-valid-backend"},
		{"a pool without bounds", volumes(2), func(o *cloud.OpenStack) { o.Pools.Data[0].Unbounded = true }, report.Pass, ""},
		{"fits whatever the default zone", volumes(1), zones, report.Pass, ""},
		{"the default zone decides", volumes(2), zones, report.Incomplete, "default zone"},
		{"short whatever the default zone", volumes(4), zones, report.Fail, `"failing":1,`},
		{"a volume still being made", attach, volume("creating"), report.Risk, "volume-not-available"},
		{"a hidden holder", attach, volume("in-use"), report.Fail, "volume-not-available"},
		{"a denied list is no not-found", attach, func(o *cloud.OpenStack) { o.Volumes.Status = cloud.Denied }, report.Incomplete, ""},
		{"an administrator may use a foreign volume", attach, func(o *cloud.OpenStack) { o.Admin = true }, report.Incomplete, ""},
		{"too many disks", attach, func(o *cloud.OpenStack) {
			volume("available")(o)
			o.Servers.Data = []cloud.Server{{ID: "s", Volumes: map[string]bool{"other": false}}}
			o.NovaConf = map[string]string{"compute.max_disk_devices_to_attach": "2"}
		}, report.Fail, "attachment-limit"},
		{"one fixed address", port(1, "10.0.0.9"), nil, report.Pass, ""},
		{"a fixed address twice", port(2, "10.0.0.9"), nil, report.Fail, "port-in-use"},
		{"a member counts its own subnet", port(254, ""), nil, report.Fail, "address-exhausted"},
		{"a shared network needs an operator", port(1, ""), func(o *cloud.OpenStack) { o.Networks.Data[0].Shared = true }, report.Incomplete, ""},
		{"another project's port", creates("networking_port_v2.p", 1, `{"network_id": "net", "tenant_id": "x"}`), nil, report.Incomplete, "another project"},
	})
}

func TestUnseenVolumeFactsNeverPass(t *testing.T) {
	replaced := creates("blockstorage_volume_v3.data", 1, `{"size": 10}`)
	replaced[0].Action, replaced[0].Before = plan.Replace, attributes(`{"id": "v", "size": 10}`)
	snapshots := func(section cloud.Section[[]cloud.VolumeSnapshot]) func(*cloud.OpenStack) {
		return func(o *cloud.OpenStack) {
			o.Volumes.Data = []cloud.Volume{{ID: "v", Status: "available", SizeGB: 10, Pool: "p"}}
			o.VolumeSnapshots = section
		}
	}
	attached := fromHCL(t, "", `
resource "openstack_blockstorage_volume_v3" "data" { size = 10 }
resource "openstack_compute_volume_attach_v2" "data" {
  instance_id = "s"
  volume_id   = openstack_blockstorage_volume_v3.data.id
}`)
	runRuleCases(t, []ruleCase{
		{"a replace without snapshots", replaced, snapshots(cloud.Known([]cloud.VolumeSnapshot{})), report.Pass, ""},
		{"a replace with a snapshot", replaced, snapshots(cloud.Known([]cloud.VolumeSnapshot{{VolumeID: "v"}})), report.Fail, "has snapshots"},
		{"a replace with snapshots denied", replaced, snapshots(cloud.Section[[]cloud.VolumeSnapshot]{Status: cloud.Denied}), report.Incomplete, "snapshots"},
		{"a new volume", attached.Changes, withServer, report.Pass, ""},
		{"its type may be shared", attached.Changes, allOf(withServer, func(o *cloud.OpenStack) { o.VolumeTypes.Data[0].SpecsHidden = true }), report.Incomplete, "multiattach"},
		{"its server is in ERROR", attached.Changes, func(o *cloud.OpenStack) { o.Servers.Data = []cloud.Server{{ID: "s", Status: "ERROR"}} }, report.Fail, "takes no volume"},
	})
}
