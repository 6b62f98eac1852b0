package openstack_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/cloudtest"
)

func withoutQuotas(query cloud.OpenStackQuery) cloud.OpenStackQuery {
	query.ComputeQuotas, query.VolumeQuotas, query.NetworkQuotas = false, false, false
	return query
}

// An emptiedList is the first request for each path whose URI holds the text, in
// a query that reads nothing to contradict it.
type emptiedList struct {
	text    string
	query   cloud.OpenStackQuery
	section string
}

var emptiedLists = []emptiedList{
	{"os-keypairs", cloud.OpenStackQuery{KeyPairs: true}, "keys"},
	{"servers/detail", cloud.OpenStackQuery{Servers: true}, "servers"},
	{"os-server-groups", cloud.OpenStackQuery{ServerGroups: true}, "groups"},
	{"name=debian", cloud.OpenStackQuery{Images: []string{cloud.ImageByName("debian")}}, "name:debian"},
	{"/images?", cloud.OpenStackQuery{Images: []string{cloud.AllImages}}, "all"},
	{"volumes/detail", cloud.OpenStackQuery{Volumes: true}, "volumes"},
	{"os-services", cloud.OpenStackQuery{Pools: true}, "pools"},
	{"/networks?", cloud.OpenStackQuery{Networks: true}, "networks"},
	{"/subnets?", cloud.OpenStackQuery{Subnets: true}, "subnets"},
	{"/ports?", cloud.OpenStackQuery{Ports: true}, "ports"},
	{"/floatingips?", cloud.OpenStackQuery{FloatingIPs: true}, "floating IPs"},
	{"/registered_limits", cloud.OpenStackQuery{ComputeQuotas: true}, "limits"},
	{"/limits", cloud.OpenStackQuery{ComputeQuotas: true}, "limits"},
	{"/traits", cloud.OpenStackQuery{Hosts: true}, "hosts"},
	{"/aggregates", cloud.OpenStackQuery{Hosts: true}, "hosts"},
	{"/resource_providers", cloud.OpenStackQuery{Hosts: true}, "hosts"},
}

func (c emptiedList) read(t *testing.T, server *cloudtest.Server) *cloud.OpenStack {
	var emptied sync.Map
	server.Intercept(on(c.text, func(w http.ResponseWriter, r *http.Request) bool {
		if _, again := emptied.Swap(r.URL.Path, true); again {
			return false
		}
		reply := httptest.NewRecorder()
		server.ServeHTTP(reply, r)
		return answer(http.StatusOK, string(cloudtest.EmptyJSON(reply.Body.Bytes())))(w, r)
	}))
	return read(t, memberAndAdmin(), c.query)
}

func TestAnEmptiedListIsNotBelieved(t *testing.T) {
	for _, c := range emptiedLists {
		t.Run(strings.Trim(c.text, "/?"), func(t *testing.T) {
			equal(t, "unread", unreadSections(c.read(t, lab(t))), map[string]cloud.Status{c.section: cloud.Failed})
		})
	}
}

func TestAnEmptiedListOfAggregatesLeavesTheZonesUnknown(t *testing.T) {
	hosts := emptiedAggregates.read(t, lab(t)).Hosts.Data
	equal(t, "hidden", hosts.NovaHidden, "nova listed no aggregates, and some when it was asked again")
}

var emptiedAggregates = emptiedList{text: "os-aggregates", query: cloud.OpenStackQuery{Hosts: true}}

func TestATrulyEmptyListStands(t *testing.T) {
	lab(t)
	target := read(t, memberAndAdmin(), withoutQuotas(everything()))
	equal(t, "unread", unreadSections(target), map[string]cloud.Status{})
	equal(t, "snapshots and missing images", len(target.VolumeSnapshots.Data)+len(target.Images[cloud.ImageByName("missing")].Data), 0)
}

func TestAKeyPairThatTheListLacksIsAskedForByName(t *testing.T) {
	for _, c := range []struct {
		name     string
		requests int
		want     cloud.Status
	}{
		{"deploy", 1, cloud.Read},
		{"missing", 2, cloud.Read},
		// Nova's database ignores case, so a server could use it.
		{"DEPLOY", 2, cloud.Failed},
	} {
		t.Run(c.name, func(t *testing.T) {
			server, source, snapshot := lab(t), memberAndAdmin(), &cloud.Snapshot{}
			for range 2 {
				readInto(t, source, snapshot, cloud.OpenStackQuery{KeyPairs: true, UsedKeyPairs: []string{c.name}})
			}
			equal(t, "status", snapshot.OpenStack[0].KeyPairs.Status, c.want)
			equal(t, "requests", count(server, "os-keypairs"), c.requests)
		})
	}
}

func TestOneRefusalByPlacementDoesNotBringAssumedRatios(t *testing.T) {
	for _, text := range []string{"/resource_providers", "/inventories", "/usages"} {
		t.Run(text[1:], func(t *testing.T) {
			lab(t).Answer(text, http.StatusForbidden, "")
			equal(t, "hosts", read(t, memberAndAdmin(), cloud.OpenStackQuery{Hosts: true}).Hosts,
				cloud.Section[cloud.Hosts]{Status: cloud.Failed, Reason: "placement answered 403 Forbidden"})
		})
	}
}
