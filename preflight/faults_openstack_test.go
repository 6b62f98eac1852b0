package preflight_test

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/openstack"
	"github.com/tffit/tffit/internal/cloudtest"
	"github.com/tffit/tffit/plan"
)

const recordedCloud = "../cloud/openstack/testdata/replies.json"

// lenient lets a fault lead to a request that was never recorded, which then fails too.
type lenient struct{ testing.TB }

func (lenient) Errorf(string, ...any) {}

// faultPlans are named for their true verdict on the recorded cloud.
func faultPlans(known *cloud.OpenStack) map[string][]*plan.Change {
	server := func(n int, flavor, more string) []*plan.Change {
		return creates("compute_instance_v2.node", n, `{"flavor_name": "`+flavor+`", "image_name": "debian", "network": [{"name": "private"}]`+more+`}`)
	}
	custom := func(size string) []*plan.Change {
		return append(creates("compute_flavor_v2.f", 1, `{"name": "custom", "vcpus": 1, `+size+`}`), server(1, "custom", "")...)
	}
	attach := func(flag bool) []*plan.Change {
		return creates("compute_volume_attach_v2.a", 1, fmt.Sprintf(`{"volume_id": %q, "multiattach": %v}`, known.Volumes.Data[0].ID, flag))
	}
	member := fmt.Sprintf(`, "scheduler_hints": [{"group": %q}]`, known.ServerGroups.Data[0].ID)
	return map[string][]*plan.Change{
		"pass: a server":           server(1, "fast", `, "key_pair": "deploy", "availability_zone": "east"`+member),
		"pass: a volume":           creates("blockstorage_volume_v3.v", 1, `{"size": 40, "volume_type": "shared", "availability_zone": "nova"}`),
		"pass: an attachment":      attach(true),
		"pass: addresses":          creates("networking_floatingip_v2.f", 9, `{"pool": "public"}`),
		"fail: too large":          custom(`"ram": 32500, "disk": 10`),
		"fail: only dead hosts":    custom(`"ram": 1024, "disk": 10, "extra_specs": {"trait:CUSTOM_SSD": "forbidden"}`),
		"fail: a full group":       server(3, "node", member),
		"fail: the image":          custom(`"ram": 1024, "disk": 4`),
		"fail: the cores quota":    server(2, "fast", ""),
		"fail: the port quota":     creates("networking_port_v2.p", 4, fmt.Sprintf(`{"network_id": %q}`, known.Ports.Data[0].NetworkID)),
		"fail: the type's quota":   creates("blockstorage_volume_v3.v", 1, `{"size": 41, "volume_type": "shared"}`),
		"fail: the pool":           creates("blockstorage_volume_v3.v", 1, `{"size": 170}`),
		"fail: the missing flag":   attach(false),
		"fail: too many addresses": creates("networking_floatingip_v2.f", 10, `{"pool": "public"}`),
	}
}

// linkOpenStack adds the next link in the forms of Glance and of the other services.
func linkOpenStack(reply []byte, address string) []byte {
	return cloudtest.EditLists(reply, func(object map[string]any, list string) {
		next := address + "?marker=" + cloudtest.NextPage
		object["next"] = next
		object[strings.TrimSuffix(list, "_links")+"_links"] = []any{map[string]any{"rel": "next", "href": next}}
	})
}

func TestFaultsOnOpenStack(t *testing.T) {
	lab := cloudtest.Replay(lenient{t}, recordedCloud)
	matrix := &cloudtest.Matrix{Healthy: lab, Empty: cloudtest.EmptyJSON, Link: linkOpenStack, Blind: func(key, fault string) bool {
		// No other answer contradicts these two lists, so an emptied one reads as not-found.
		return fault == cloudtest.EmptyList && (strings.Contains(key, "os-keypairs") || strings.Contains(key, "name=debian"))
	}}
	server := httptest.NewServer(matrix)
	defer server.Close()
	lab.URL = server.URL
	lab.Configure(t)
	source := func() cloud.Source { return &openstack.Source{Cloud: "lab-member", AdminCloud: "lab-admin"} }

	known := &cloud.Snapshot{}
	query := cloud.Query{OpenStack: []cloud.OpenStackQuery{{Volumes: true, ServerGroups: true, Ports: true}}}
	if err := source().Read(t.Context(), query, known); err != nil {
		t.Fatal(err)
	}
	var plans []*plan.Plan
	for name, changes := range faultPlans(known.OpenStack[0]) {
		plans = append(plans, &plan.Plan{Name: name, Changes: changes})
	}
	matrix.Run(t, plans, source)
}
