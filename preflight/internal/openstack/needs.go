package openstack

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

func needs(apply *model.Apply, known *cloud.Snapshot, query *cloud.Query) {
	if len(apply.Plans) == 0 {
		query.OpenStack = append(query.OpenStack, capacityQuery)
		return
	}
	var others []cloud.OpenStackSelector
	for instance, selector := range selectors(apply) {
		if takenOnTrust(instance) {
			askToConfirm(queryFor(query, selector, instance.Block.Provider), instance)
		}
		if takes(instance) {
			askFor(queryFor(query, selector, instance.Block.Provider), instance, known.FindOpenStack(selector))
		} else if instance.Action.Destroys() && !slices.Contains(others, selector) {
			others = append(others, selector)
		}
	}
	for read, source := range reads(apply) {
		if !read.After.Get("region").Pending() {
			source.ask(queryFor(query, readSelector(read.Change), read.Block.Provider), read.After)
		}
	}
	// What is only destroyed needs no section, but its target must be told from
	// the others, since it may make room in one of them.
	for instance, selector := range selectors(apply) {
		if len(query.OpenStack) > 0 && slices.Contains(others, selector) {
			q := queryFor(query, selector, instance.Block.Provider)
			q.Servers = q.Servers || instance.Is(serverType) && instance.Action.Destroys()
		}
	}
}

var capacityQuery = cloud.OpenStackQuery{
	Hosts: true, Flavors: true, ComputeZones: true, ComputeQuotas: true,
	VolumeTypes: true, VolumeZones: true, Pools: true, VolumeQuotas: true,
	Networks: true, Addresses: true, NetworkQuotas: true,
}

func queryFor(query *cloud.Query, selector cloud.OpenStackSelector, provider *plan.Provider) *cloud.OpenStackQuery {
	at := slices.IndexFunc(query.OpenStack, func(q cloud.OpenStackQuery) bool { return q.Selector == selector })
	if at >= 0 {
		return &query.OpenStack[at]
	}
	q := cloud.OpenStackQuery{Selector: selector, Login: map[string]string{}}
	for _, name := range provider.Config.Keys() {
		value := provider.Config.Get(name)
		if !value.Known() && (name != "region" || selector.Region == "") {
			q.UnknownLogin = append(q.UnknownLogin, name)
		} else if value.Text() != "" {
			q.Login[name] = value.Text()
		}
		for _, key := range value.Keys() {
			q.Login[name+"."+key] = value.Get(key).Text()
		}
	}
	query.OpenStack = append(query.OpenStack, q)
	return &query.OpenStack[len(query.OpenStack)-1]
}

// askFor adds what one instance needs. known is nil in the first round.
func askFor(q *cloud.OpenStackQuery, instance *model.Instance, known *cloud.OpenStack) {
	after := instance.After
	switch {
	case instance.Is(serverType):
		askForServer(q, instance, known)
	case instance.Is(volumeTypes...):
		askForVolume(q, after.Get("image_id"), after.Get("snapshot_id"))
		q.VolumeZones = q.VolumeZones || !after.Get("availability_zone").Unset()
		q.VolumeSnapshots = q.VolumeSnapshots || instance.Action == plan.Replace
	case instance.Is(attachType), instance.Is(outsideAttachType...):
		q.Volumes, q.VolumeTypes, q.VolumeQuotas = true, true, true
		q.Servers = q.Servers || after.Get("instance_id").Text() != ""
		if known != nil && !settings(known.NovaConf).crossZoneAttach() {
			q.ComputeZones, q.VolumeZones = true, true
		}
	case instance.Is(groupType, keyPairType):
		q.ComputeQuotas = true
		q.KeyPairs = q.KeyPairs || instance.Is(keyPairType)
	case instance.Is(portType, routerType, routerInterfaceType, interfaceType, subnetType), instance.Is(floatingIPTypes...):
		askForPort(q)
		q.FloatingIPs = q.FloatingIPs || instance.Is(floatingIPTypes...)
	default:
		q.NetworkQuotas = true
	}
}

func askForServer(q *cloud.OpenStackQuery, instance *model.Instance, known *cloud.OpenStack) {
	after := instance.After
	q.Flavors, q.Hosts, q.ComputeQuotas, q.Servers = true, true, true, true
	// The zones let a source tell a list of hosts that policy has emptied.
	q.ComputeZones = true
	q.ServerGroups = q.ServerGroups || instance.Action == plan.Update || !after.Get("scheduler_hints").First().Get("group").Unset()
	var environment map[string]string
	if known != nil {
		environment = known.Environment
	}
	if flavor := flavorName(instance, environment); flavor.text() != "" {
		q.UsedFlavors = addOnce(q.UsedFlavors, flavor.text())
	}
	if image := imageName(instance, environment); bootsFromImage(after) && image.text() != "" {
		q.Images = addOnce(q.Images, image.imageKey())
	}
	if instance.Action == plan.Update {
		return
	}
	if name := after.Get("key_pair").Text(); name != "" {
		q.KeyPairs, q.UsedKeyPairs = true, addOnce(q.UsedKeyPairs, name)
	}
	if after.Get("network_mode").Text() != "none" {
		askForPort(q)
	}
	for _, device := range after.Get("block_device").Items() {
		switch source := device.Get("source_type").Text(); {
		case device.Get("destination_type").Text() != "volume" && source != "volume":
		case source == "volume":
			q.Volumes, q.VolumeTypes, q.VolumeQuotas = true, true, true
		case source == "image":
			askForVolume(q, device.Get("uuid"), plan.Value{})
		default:
			askForVolume(q, plan.Value{}, device.Get("uuid"))
		}
	}
}

func askForVolume(q *cloud.OpenStackQuery, image, snapshot plan.Value) {
	q.Volumes, q.VolumeTypes, q.Pools, q.VolumeQuotas = true, true, true, true
	q.VolumeSnapshots = q.VolumeSnapshots || snapshot.Text() != ""
	if image.Text() != "" {
		q.Images = addOnce(q.Images, cloud.ImageByID(image.Text()))
	}
}

func askForPort(q *cloud.OpenStackQuery) {
	q.Networks, q.Subnets, q.Ports, q.Addresses, q.NetworkQuotas = true, true, true, true, true
}

func addOnce(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
