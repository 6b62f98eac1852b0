package datasource

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/openstack/project"
	"github.com/tffit/tffit/preflight/internal/rule"
)

func searchedCloud() *cloud.OpenStack {
	images := []cloud.Image{
		{ID: "old", Name: "debian", Status: "active", CreatedAt: "2024-01-01T00:00:00Z", Tags: []string{"lts"}, Properties: map[string]string{"os_distro": "a"}},
		{ID: "new", Name: "debian", Status: "active", CreatedAt: "2025-01-01T00:00:00Z", Properties: map[string]string{"os_distro": "b"}},
		{ID: "queued", Name: "debian", Status: "queued", CreatedAt: "2026-01-01T00:00:00Z"},
		{ID: "rocky", Name: "rocky-9", Status: "active", CreatedAt: "2025-01-01T00:00:00Z", Size: 100, Properties: map[string]string{"os_distro": "c"}},
	}
	return &cloud.OpenStack{
		ProjectID: "mine", UserID: "me",
		Flavors: cloud.Known([]cloud.Flavor{{ID: "s", Name: "small", VCPUs: 1, RAMMB: 512}, {ID: "l", Name: "large", VCPUs: 4, RAMMB: 8192}}),
		Images:  map[string]cloud.Section[[]cloud.Image]{cloud.AllImages: cloud.Known(images), cloud.ImageByName("none"): cloud.Known([]cloud.Image{})},
		Networks: cloud.Known([]cloud.Network{
			{ID: "pub", Name: "public", External: true}, {ID: "priv", Name: "private", Tags: []string{"a", "b"}},
		}),
		Subnets:         cloud.Known([]cloud.Subnet{{ID: "v4", NetworkID: "priv", CIDR: "10.0.0.0/24"}, {ID: "v6", NetworkID: "priv", CIDR: "fd00::/64"}}),
		Ports:           cloud.Known([]cloud.Port{{ID: "vip", Addresses: map[string]string{"10.0.0.5": "v4"}}}),
		Volumes:         cloud.Known([]cloud.Volume{{ID: "v1", Name: "data", Status: "in-use"}, {ID: "v2", Name: "data", Status: "available"}}),
		VolumeSnapshots: cloud.Known([]cloud.VolumeSnapshot{{ID: "s1", Name: "daily", VolumeID: "v1"}, {ID: "s2", Name: "daily", VolumeID: "v2"}}),
		KeyPairs:        cloud.Known([]string{"deploy"}),
		ServerGroups:    cloud.Section[[]cloud.ServerGroup]{Status: cloud.Denied, Reason: "nova answered 403"},
	}
}

// searched gives the id that is found, or "none", "several" or "doubt".
func searched(t *testing.T, o *cloud.OpenStack, question string) string {
	t.Helper()
	kind, text, _ := strings.Cut(question, " ")
	var decoded any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		t.Fatal(err)
	}
	arguments := value{plan.ValueOf(decoded)}
	matches, known := kinds["openstack_"+kind].search(project.New(o), arguments).run(arguments).Get(rule.Aside)
	switch {
	case !known:
		return "doubt"
	case len(matches) == 1:
		return textOf(matches[0], "id")
	case len(matches) > 1:
		return "several"
	}
	return "none"
}

func TestDataSourcesMatchAsTheProviderDoes(t *testing.T) {
	for question, want := range map[string]string{
		`compute_flavor_v2 {"name": "small", "ram": 0, "disk": null}`:           "s",
		`compute_flavor_v2 {"name": "Small"}`:                                   "none",
		`compute_flavor_v2 {"vcpus": "4"}`:                                      "l",
		`compute_flavor_v2 {"min_ram": 512}`:                                    "several",
		`compute_flavor_v2 {"min_ram": 513, "is_public": false}`:                "l",
		`compute_flavor_v2 {"flavor_id": "s", "min_ram": 513}`:                  "s",
		`compute_flavor_v2 {"name": "small", "description": "x"}`:               "doubt",
		`images_image_v2 {"name": "debian"}`:                                    "several",
		`images_image_v2 {"name": "debian", "most_recent": true}`:               "new",
		`images_image_v2 {"most_recent": true}`:                                 "doubt",
		`images_image_v2 {"name": "none"}`:                                      "none",
		`images_image_v2 {"name": "none", "visibility": "community"}`:           "doubt",
		`images_image_v2 {"name": "none", "hidden": true}`:                      "doubt",
		`images_image_v2 {"name_regex": "^rocky", "hidden": false}`:             "rocky",
		`images_image_v2 {"name_regex": "("}`:                                   "doubt",
		`images_image_v2 {"tag": "lts"}`:                                        "old",
		`images_image_v2 {"tags": ["lts", "gpu"]}`:                              "none",
		`images_image_v2 {"size_min": 50, "size_max": 100}`:                     "rocky",
		`images_image_v2 {"name": "debian", "properties": {"os_distro": "a"}}`:  "old",
		`images_image_v2 {"name": "debian", "properties": {"team": "a"}}`:       "doubt",
		`images_image_v2 {"name": "rocky-9", "properties": {"os_distro": "a"}}`: "rocky",
		`networking_network_v2 {"external": true}`:                              "pub",
		`networking_network_v2 {"external": false}`:                             "priv",
		`networking_network_v2 {"name": "Public"}`:                              "doubt",
		`networking_network_v2 {"tags": ["b"]}`:                                 "priv",
		`networking_network_v2 {"tags": ["b"], "name": "public"}`:               "doubt",
		`networking_network_v2 {"matching_subnet_cidr": "10.0.0.0/24"}`:         "priv",
		`networking_subnet_v2 {"network_id": "priv"}`:                           "several",
		`networking_subnet_v2 {"network_id": "priv", "ip_version": 6}`:          "v6",
		`networking_port_v2 {"fixed_ip": "10.0.0.5"}`:                           "vip",
		`networking_port_v2 {"fixed_ip": "10.0.0.6"}`:                           "doubt",
		`networking_port_v2 {"fixed_ip": "10.0.0.6", "project_id": "mine"}`:     "none",
		`blockstorage_volume_v3 {"name": "data", "status": "available"}`:        "v2",
		`blockstorage_volume_v3 {"name": "data", "metadata": {"a": "b"}}`:       "doubt",
		`blockstorage_snapshot_v3 {"name": "daily", "most_recent": true}`:       "doubt",
		`blockstorage_snapshot_v3 {"volume_id": "v1", "most_recent": true}`:     "s1",
		`compute_keypair_v2 {"name": "deploy"}`:                                 "deploy",
		`compute_keypair_v2 {"name": "theirs", "user_id": "them"}`:              "doubt",
		`compute_servergroup_v2 {"name": "spread"}`:                             "doubt",
		`compute_availability_zones_v2 {}`:                                      "doubt",
		`identity_auth_scope_v3 {"name": "scope", "set_token_id": true}`:        "scope",
	} {
		if got := searched(t, searchedCloud(), question); got != want {
			t.Errorf("%s: got %s, want %s", question, got, want)
		}
	}
}

func TestAPartialListNeverProvesAbsence(t *testing.T) {
	o := searchedCloud()
	o.Admin = true
	o.Images = map[string]cloud.Section[[]cloud.Image]{cloud.ImageByID("old"): cloud.Known(o.Images[cloud.AllImages].Data[:1])}
	for question, want := range map[string]string{
		`compute_flavor_v2 {"name": "private"}`:                   "doubt",
		`networking_network_v2 {"name": "theirs"}`:                "doubt",
		`images_image_v2 {"name": "debian"}`:                      "old",
		`images_image_v2 {"name": "debian", "most_recent": true}`: "doubt",
		`images_image_v2 {"name": "rocky-9"}`:                     "doubt",
	} {
		if got := searched(t, o, question); got != want {
			t.Errorf("%s: got %s, want %s", question, got, want)
		}
	}
}
