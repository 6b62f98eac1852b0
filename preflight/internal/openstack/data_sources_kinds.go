package openstack

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
)

// dataSources follows the provider's v3.4.
var dataSources = map[string]dataSource{
	flavorType: {"flavor", []string{flavorType, flavorAccessType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.Flavors = true }, searchFlavors},
	imageType: {"image", []string{imageType, "openstack_images_image_access_v2", "openstack_images_image_access_accept_v2"},
		askForImages, searchImages},
	networkType: {"network", []string{networkType, subnetType, rbacPolicyType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.Networks, q.Subnets = true, true }, searchNetworks},
	subnetType: {"subnet", []string{networkType, subnetType, rbacPolicyType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.Subnets = true }, searchSubnets},
	portType: {"port", []string{portType, serverType, subnetType, routerType, routerInterfaceType, interfaceType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.Ports = true }, searchPorts},
	groupType: {"server group", []string{groupType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.ServerGroups = true }, searchGroups},
	keyPairType: {"key pair", []string{keyPairType},
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.KeyPairs = true }, searchKeyPairs},
	"openstack_blockstorage_volume_v3":   volumeSource,
	"openstack_blockstorage_volume_v2":   volumeSource,
	"openstack_blockstorage_snapshot_v3": snapshotSource,
	"openstack_blockstorage_snapshot_v2": snapshotSource,
	"openstack_compute_availability_zones_v2": {"zone", nil,
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.ComputeZones = true },
		func(o *cloud.OpenStack, _ plan.Value) search { return searchZones(o.ComputeZones) }},
	"openstack_blockstorage_availability_zones_v3": {"zone", nil,
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.VolumeZones = true },
		func(o *cloud.OpenStack, _ plan.Value) search { return searchZones(o.VolumeZones) }},
	"openstack_identity_auth_scope_v3": {"scope", nil, func(*cloud.OpenStackQuery, plan.Value) {}, searchScope},
}

const rbacPolicyType = "openstack_networking_rbac_policy_v2"

var (
	volumeSource = dataSource{"volume", slices.Concat(volumeTypes, outsideAttachType, []string{serverType, attachType}),
		func(q *cloud.OpenStackQuery, _ plan.Value) { q.Volumes = true }, searchVolumes}
	snapshotSource = dataSource{"snapshot", nil, func(q *cloud.OpenStackQuery, _ plan.Value) { q.VolumeSnapshots = true }, searchSnapshots}
)

func atLeast(attribute string) criterion {
	return func(object attributes, wanted plan.Value) match {
		have, _ := plan.ValueOf(object[attribute]).Int()
		return matchIf(have >= number(wanted))
	}
}

func searchFlavors(o *cloud.OpenStack, args plan.Value) search {
	// An administrator is shown the private flavors of other projects too.
	s := search{from: o.Flavors, partial: o.Admin, criteria: map[string]criterion{"min_disk": atLeast("disk"), "min_ram": atLeast("ram")}}
	s.objects = each(o.Flavors.Data, func(f cloud.Flavor) attributes {
		flavor := attributes{
			"id": f.ID, "flavor_id": f.ID, "name": f.Name, "is_public": !f.Private,
			"vcpus": float64(f.VCPUs), "ram": float64(f.RAMMB), "disk": float64(f.DiskGB), "swap": float64(f.SwapMB),
		}
		if specs := (attributes{}); !f.SpecsHidden {
			for key, value := range f.ExtraSpecs {
				specs[key] = value
			}
			flavor["extra_specs"] = specs
		}
		return flavor
	})
	// Nova heeds is_public only for an administrator, and lists the project's own
	// private flavors among the public ones.
	if !o.Admin || args.Get("is_public").True() {
		s.criteria["is_public"] = ignored
	}
	if args.Get("flavor_id").Text() != "" {
		maps.Copy(s.criteria, map[string]criterion{"min_disk": ignored, "min_ram": ignored, "is_public": ignored})
	}
	return s
}

func searchNetworks(o *cloud.OpenStack, args plan.Value) search {
	s := search{from: o.Networks, partial: o.Admin, criteria: map[string]criterion{
		"name": namedInDatabase, "network_id": equals("id"), "external": equals("external"), "tenant_id": equals("tenant_id"),
	}}
	if len(args.Get("tags").Items()) > 0 {
		// Given tags, this version of the provider drops the other filters.
		for name, strict := range s.criteria {
			s.criteria[name] = func(network attributes, wanted plan.Value) match { return max(strict(network, wanted), maybe) }
		}
	}
	s.criteria["tags"] = holdsAll("all_tags")
	s.criteria["matching_subnet_cidr"] = func(network attributes, cidr plan.Value) match {
		if !o.Subnets.OK() {
			return maybe
		}
		return matchIf(slices.ContainsFunc(o.Subnets.Data, func(s cloud.Subnet) bool { return s.NetworkID == network["id"] && s.CIDR == cidr.Text() }))
	}
	s.objects = each(o.Networks.Data, func(n cloud.Network) attributes {
		network := attributes{
			"id": n.ID, "name": n.Name, "tenant_id": n.ProjectID, "external": n.External,
			"shared": strconv.FormatBool(n.Shared), "all_tags": anyList(n.Tags),
		}
		// The snapshot sorts them, so the provider's order of several is lost.
		if len(n.Subnets) < 2 {
			network["subnets"] = anyList(n.Subnets)
		}
		return network
	})
	return s
}

func searchSubnets(o *cloud.OpenStack, _ plan.Value) search {
	criteria := map[string]criterion{"name": namedInDatabase, "subnet_id": equals("id")}
	return search{from: o.Subnets, partial: o.Admin, criteria: criteria, objects: each(o.Subnets.Data, func(s cloud.Subnet) attributes {
		subnet := attributes{"id": s.ID, "name": s.Name, "network_id": s.NetworkID, "cidr": s.CIDR, "gateway_ip": s.GatewayIP, "ip_version": 4.0}
		if strings.Contains(s.CIDR, ":") {
			subnet["ip_version"] = 6.0
		}
		if len(s.Pools) == 1 {
			subnet["allocation_pools"] = []any{attributes{"start": s.Pools[0][0], "end": s.Pools[0][1]}}
		}
		return subnet
	})}
}

// searchPorts has the project's own. The owner of a network is shown others' too.
func searchPorts(o *cloud.OpenStack, args plan.Value) search {
	addresses := map[any]map[string]string{}
	return search{
		from:    o.Ports,
		partial: args.Get("project_id").Text() != o.ProjectID && args.Get("tenant_id").Text() != o.ProjectID,
		criteria: map[string]criterion{"name": namedInDatabase, "fixed_ip": func(port attributes, wanted plan.Value) match {
			_, has := addresses[port["id"]][wanted.Text()]
			return matchIf(has)
		}},
		objects: each(o.Ports.Data, func(p cloud.Port) attributes {
			port := attributes{
				"id": p.ID, "port_id": p.ID, "name": p.Name, "network_id": p.NetworkID, "device_id": p.DeviceID,
				"device_owner": p.DeviceOwner, "project_id": o.ProjectID, "tenant_id": o.ProjectID,
			}
			if addresses[p.ID] = p.Addresses; len(p.Addresses) < 2 {
				port["all_fixed_ips"] = anyList(slices.Collect(maps.Keys(p.Addresses)))
			}
			return port
		}),
	}
}

func searchVolumes(o *cloud.OpenStack, _ plan.Value) search {
	return search{from: o.Volumes, criteria: map[string]criterion{"name": namedInDatabase}, objects: each(o.Volumes.Data, func(v cloud.Volume) attributes {
		return attributes{
			"id": v.ID, "name": v.Name, "status": v.Status, "size": float64(v.SizeGB),
			"volume_type": v.Type, "bootable": strconv.FormatBool(v.Bootable),
		}
	})}
}

// searchSnapshots has no dates, so it settles most_recent only for a single match.
func searchSnapshots(o *cloud.OpenStack, _ plan.Value) search {
	return search{
		from: o.VolumeSnapshots, newest: "created_at", criteria: map[string]criterion{"name": namedInDatabase, "most_recent": ignored},
		objects: each(o.VolumeSnapshots.Data, func(s cloud.VolumeSnapshot) attributes {
			return attributes{"id": s.ID, "name": s.Name, "status": s.Status, "size": float64(s.SizeGB), "volume_id": s.VolumeID}
		}),
	}
}

func searchGroups(o *cloud.OpenStack, _ plan.Value) search {
	return search{from: o.ServerGroups, objects: each(o.ServerGroups.Data, func(g cloud.ServerGroup) attributes {
		return attributes{"id": g.ID, "name": g.Name, "policies": []any{g.Policy}, "project_id": o.ProjectID}
	})}
}

func searchKeyPairs(o *cloud.OpenStack, args plan.Value) search {
	user := args.Get("user_id").Text()
	return search{
		from: o.KeyPairs, partial: user != "" && user != o.UserID, criteria: map[string]criterion{"name": namedInDatabase},
		objects: each(o.KeyPairs.Data, func(name string) attributes { return attributes{"id": name, "name": name, "user_id": o.UserID} }),
	}
}

// searchZones knows only those that are available.
func searchZones(zones cloud.Section[[]string]) search {
	names := anyList(slices.Sorted(slices.Values(zones.Data)))
	return search{from: zones, partial: true, objects: []attributes{{"state": "available", "names": names}}}
}

func searchScope(o *cloud.OpenStack, args plan.Value) search {
	name := args.Get("name").Text()
	scope := attributes{"id": name, "name": name, "project_id": o.ProjectID, "project_name": o.Project, "user_id": o.UserID}
	maps.DeleteFunc(scope, func(_ string, value any) bool { return value == "" })
	return search{from: cloud.Known(scope), objects: []attributes{scope}, criteria: map[string]criterion{"set_token_id": ignored}}
}
