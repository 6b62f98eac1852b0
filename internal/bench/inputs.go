package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"

	"github.com/tffit/tffit/cloud"
)

const reference = "testdata/lab/openstack/scenarios/cluster-short"

type object = map[string]any

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o644)
}

// repeated returns the entries of a plan's list with each counted resource grown
// to this many instances.
func repeated(entries any, count int) (grown []any) {
	for _, entry := range entries.([]any) {
		switch resource := entry.(object); resource["index"] {
		case nil:
			grown = append(grown, resource)
		case 0.0:
			for i := range count {
				copied := maps.Clone(resource)
				copied["index"], copied["address"] = i, fmt.Sprintf("%s.%s[%d]", resource["type"], resource["name"], i)
				grown = append(grown, copied)
			}
		}
	}
	return grown
}

// writeCluster writes the lab's real plan of cluster-short, grown to 1,000
// workers, its HCL in a folder of its own, and a cloud with room for 900.
func writeCluster(dir string) error {
	const workers = 1000
	var plan object
	if err := readJSON(filepath.Join(reference, "plan.json"), &plan); err != nil {
		return err
	}
	root := plan["planned_values"].(object)["root_module"].(object)
	root["resources"], plan["resource_changes"] = repeated(root["resources"], workers), repeated(plan["resource_changes"], workers)
	plan["variables"] = object{"workers": object{"value": workers}}
	if err := writeJSON(filepath.Join(dir, "cluster", "plan.json"), plan); err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(dir, "hcl", "terraform.tfvars.json"), object{"workers": workers}); err != nil {
		return err
	}
	source, err := os.ReadFile(filepath.Join(reference, "main.tf"))
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, "hcl", "main.tf"), source, 0o644); err != nil {
		return err
	}
	return writeCloud(filepath.Join(dir, "cluster", "cloud.json"), 450, func(o *cloud.OpenStack) {
		// The sample plan is of another load than the snapshot, with other ids.
		for _, change := range plan["resource_changes"].([]any) {
			after := change.(object)["change"].(object)["after"].(object)
			if devices, has := after["block_device"].([]any); has {
				id := devices[0].(object)["uuid"].(string)
				o.Images[cloud.ImageByID(id)] = cloud.Known([]cloud.Image{{ID: id, Status: "active", DiskFormat: "raw"}})
			} else if id, has := after["network_id"].(string); has {
				o.Networks.Data = append(o.Networks.Data, cloud.Network{ID: id, ProjectID: o.ProjectID})
			}
		}
	})
}

// writeCloud writes the reference cloud with this many hosts and no other limit.
func writeCloud(path string, hosts int, alter func(*cloud.OpenStack)) error {
	var snapshot struct {
		cloud.Snapshot
		Kind          string `json:"kind"`
		FormatVersion string `json:"format_version"`
	}
	if err := readJSON(filepath.Join(reference, "replay", "admin.json"), &snapshot); err != nil {
		return err
	}
	o := snapshot.OpenStack[0]
	model := o.Hosts.Data.Hosts[0]
	o.Hosts.Data.Hosts = nil
	for i := range hosts {
		model.Name, model.Service = fmt.Sprint("cmp", i), fmt.Sprint("cmp", i)
		o.Hosts.Data.Hosts = append(o.Hosts.Data.Hosts, model)
	}
	for _, quotas := range []map[string]cloud.Quota{o.ComputeQuotas.Data, o.VolumeQuotas.Data, o.NetworkQuotas.Data} {
		for name := range quotas {
			quotas[name] = cloud.Quota{Limit: -1}
		}
	}
	for i := range o.Addresses.Data {
		o.Addresses.Data[i].Total = 1 << 16
	}
	o.Pools.Data[0].TotalGB, o.Pools.Data[0].FreeGB = 1e7, 1e7
	alter(o)
	return writeJSON(path, snapshot)
}

// writeMixed writes this many servers of four flavors, and 5% fewer hosts with 92
// GiB free each. The largest need a host to themselves, so the order decides.
func writeMixed(dir string, size int) error {
	var changes, resources []any
	var flavors []cloud.Flavor
	variables := object{}
	for _, pool := range []struct{ gib, percent int }{{16, 4}, {32, 4}, {48, 4}, {80, 88}} {
		name, count := fmt.Sprint("m", pool.gib), size*pool.percent/100
		flavors = append(flavors, cloud.Flavor{ID: name, Name: name, VCPUs: 4, RAMMB: int64(pool.gib) << 10, DiskGB: 10})
		variables[name] = object{"value": count}
		resource := object{"mode": "managed", "type": "openstack_compute_instance_v2", "name": name}
		for i := range count {
			change := maps.Clone(resource)
			change["index"], change["change"] = i, object{
				"actions": []string{"create"}, "after": object{"flavor_name": name, "image_name": "debian", "network_mode": "none"},
			}
			changes = append(changes, change)
		}
		resource["provider_config_key"], resource["count_expression"] = "openstack", object{"references": []string{"var." + name}}
		resources = append(resources, resource)
	}
	err := writeJSON(filepath.Join(dir, "plan.json"), object{
		"format_version": "1.2", "variables": variables, "resource_changes": changes,
		"configuration": object{"root_module": object{"resources": resources}},
	})
	if err != nil {
		return err
	}
	return writeCloud(filepath.Join(dir, "cloud.json"), size*95/100, func(o *cloud.OpenStack) {
		o.Flavors.Data = flavors
		o.Images[cloud.ImageByName("debian")] = cloud.Known([]cloud.Image{{ID: "debian", Name: "debian", Status: "active"}})
	})
}
