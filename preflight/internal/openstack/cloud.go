// Package openstack judges the resources of the OpenStack provider.
//
// A target first turns its instances into servers, volumes and ports, looking up
// what they name. Each rule then reads those, in a file of its own.
package openstack

import (
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is OpenStack.
var Cloud = model.Cloud{
	Name: "openstack", Title: "OpenStack",
	Rules: []model.Rule{
		noValidHost, quotaExceeded, addressExhausted, portInUse, volumeNotAvailable, multiAttachConflict,
		volumeZoneMismatch, noValidBackend, imageFlavorMismatch, notFound, attachmentLimit, notModelled,
	},
	Judges: func(resourceType string) bool { return consumes(resourceType) || unmodelled[resourceType] != "" },
	Needs:  needs,
	Answer: answer,
	Check:  check,
}

const (
	serverType          = "openstack_compute_instance_v2"
	groupType           = "openstack_compute_servergroup_v2"
	keyPairType         = "openstack_compute_keypair_v2"
	flavorType          = "openstack_compute_flavor_v2"
	flavorAccessType    = "openstack_compute_flavor_access_v2"
	aggregateType       = "openstack_compute_aggregate_v2"
	imageType           = "openstack_images_image_v2"
	volumeTypeType      = "openstack_blockstorage_volume_type_v3"
	attachType          = "openstack_compute_volume_attach_v2"
	networkType         = "openstack_networking_network_v2"
	subnetType          = "openstack_networking_subnet_v2"
	portType            = "openstack_networking_port_v2"
	routerType          = "openstack_networking_router_v2"
	routerInterfaceType = "openstack_networking_router_interface_v2"
	interfaceType       = "openstack_compute_interface_attach_v2"
	securityRuleType    = "openstack_networking_secgroup_rule_v2"
)

// These kinds have had several types over the provider's versions.
var (
	volumeTypes       = []string{"openstack_blockstorage_volume_v3", "openstack_blockstorage_volume_v2", "openstack_blockstorage_volume_v1"}
	outsideAttachType = []string{"openstack_blockstorage_volume_attach_v3", "openstack_blockstorage_volume_attach_v2"}
	floatingIPTypes   = []string{"openstack_networking_floatingip_v2", "openstack_compute_floatingip_v2"}
	securityGroupType = []string{"openstack_networking_secgroup_v2", "openstack_compute_secgroup_v2"}
)

func consumes(resourceType string) bool {
	switch resourceType {
	case serverType, groupType, keyPairType, attachType, routerInterfaceType, interfaceType:
		return true
	}
	return neutronQuotas[resourceType] != "" ||
		slices.Contains(volumeTypes, resourceType) || slices.Contains(outsideAttachType, resourceType)
}

func check(c *model.Check) {
	first := len(c.Findings)
	checkState(c)
	var sites [][]*target
	for _, t := range targets(c) {
		t.readVolumes()
		t.readServers()
		t.readAttachments()
		t.readPorts()

		t.checkImages()
		t.checkQuotas()
		t.checkVolumeChanges()
		t.checkAttachments()
		t.checkVolumeZones()
		t.checkDiskCounts()
		t.checkPortUse()

		at := slices.IndexFunc(sites, func(site []*target) bool { return site[0].Site == t.Site })
		if at < 0 {
			at, sites = len(sites), append(sites, nil)
		}
		sites[at] = append(sites[at], t)
	}
	// Projects have their own quotas, but share hosts, pools and external networks.
	for _, site := range sites {
		if aggregatesKnown(site) {
			checkHosts(c, site)
		}
		checkBackends(c, site)
		checkAddresses(c, site)
	}
	checkDataSources(c)
	checkUnmodelled(c, first)
}
