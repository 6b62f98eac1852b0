package openstack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A server is a compute instance that the plan changes.
type server struct {
	*model.Instance
	target *target
	// flavor and image are those that it will have, or nil if they cannot be had.
	flavor       *cloud.Flavor
	image        *cloud.Image
	volumeBacked bool
	// scheduled means that it needs a host, and resized that it has one already.
	scheduled, resized bool
	// zone, host and node confine it. With a forced host, filters are skipped.
	zone, host, node string
	forced           bool
	group            *group
	// old is the server that exists, or nil if there is none or it was not seen.
	old *cloud.Server
}

func resizes(i *model.Instance) bool { return i.Changed("flavor_id") || i.Changed("flavor_name") }

func rebuilds(i *model.Instance) bool {
	return (i.Changed("image_id") || i.Changed("image_name")) && bootsFromImage(i.After)
}

func unshelves(i *model.Instance) bool {
	return i.Action == plan.Update && i.Before.Get("power_state").Text() == "shelved_offloaded" &&
		i.After.Get("power_state").Text() != "shelved_offloaded"
}

func shelves(i *model.Instance) bool {
	return i.Changed("power_state") && i.After.Get("power_state").Text() == "shelved_offloaded"
}

// bootsFromImage reports whether the provider sends the image argument at all.
func bootsFromImage(attributes plan.Value) bool {
	devices := attributes.Get("block_device").Items()
	return len(devices) == 0 || slices.ContainsFunc(devices, func(device plan.Value) bool {
		return device.Get("source_type").Text() == "image" && device.Get("destination_type").Text() == "local"
	})
}

func requestedZone(attributes plan.Value) plan.Value {
	if hints := attributes.Get("availability_zone_hints"); !hints.Unset() {
		return hints
	}
	return attributes.Get("availability_zone")
}

func (t *target) readServers() {
	for _, instance := range t.instances {
		if !instance.Is(serverType) || !takes(instance) && !instance.Action.Destroys() && !shelves(instance) {
			continue
		}
		s := &server{Instance: instance, target: t, old: t.serversByID[instance.Before.Get("id").Text()]}
		t.servers, t.serverOf[instance] = append(t.servers, s), s
		if instance.Action.Destroys() {
			t.freeDevices(s)
		}
		if instance.Action.Creates() {
			t.readNewServer(s)
		} else if takes(instance) {
			t.readChangedServer(s)
		}
	}
}

func (t *target) readNewServer(s *server) {
	s.flavor = t.findFlavor(s.Instance)
	s.scheduled = s.flavor != nil
	if !s.After.Get("block_device").Known() {
		t.check.Unknown(model.QuotaExceeded, s.Instance, "block_device")
		s.volumeBacked = true
	} else if s.volumeBacked = !bootsFromImage(s.After); !s.volumeBacked {
		s.image = t.findImage(s.Instance, imageName(s.Instance, t.Environment))
	}
	t.readZone(s)
	t.checkKeyPair(s.Instance)
	t.readDevices(s)
	s.group = t.findGroup(s)
}

func (t *target) readZone(s *server) {
	zone := requestedZone(s.After)
	if zone.Pending() {
		t.check.Unknown(model.NoValidHost, s.Instance, "availability_zone")
	}
	parts := append(strings.SplitN(zone.Text(), ":", 3), "", "")
	s.zone, s.host, s.node = parts[0], parts[1], parts[2]
	s.forced = s.host != "" || s.node != ""
	s.node = cmp.Or(s.node, s.After.Get("hypervisor_hostname").Text())
	if s.After.Get("hypervisor_hostname").Pending() && !s.After.Get("hypervisor_hostname").Hidden() {
		t.check.Unknown(model.NoValidHost, s.Instance, "hypervisor_hostname")
	}
	if s.zone != "" && !s.forced && !t.hasComputeZone(s.Instance, s.zone) {
		s.scheduled = false
	}
	s.zone = cmp.Or(s.zone, t.settings["DEFAULT.default_schedule_zone"])
}

func (t *target) readChangedServer(s *server) {
	s.resized = resizes(s.Instance)
	s.volumeBacked = !bootsFromImage(s.Before)
	if s.resized || s.old == nil {
		s.flavor = t.findFlavor(s.Instance)
	} else {
		s.flavor = &s.old.Flavor
	}
	s.scheduled = s.flavor != nil && (s.resized || unshelves(s.Instance))
	if !s.volumeBacked && (rebuilds(s.Instance) || t.mayHaveImage(imageName(s.Instance, nil))) {
		s.image = t.findImage(s.Instance, imageName(s.Instance, nil))
	}
	// State always shows a zone, but only one that was asked for binds a move.
	if slices.Contains(s.Block.Arguments, "availability_zone") || slices.Contains(s.Block.Arguments, "availability_zone_hints") {
		s.zone, _, _ = strings.Cut(requestedZone(s.After).Text(), ":")
	}
	if s.scheduled && t.readable(t.ServerGroups, model.NoValidHost, "the server groups", s.Instance) {
		s.group = t.groupOf(s.Before.Get("id").Text())
	}
}

// mayHaveImage is for a resize, which goes ahead even if the image is long gone.
func (t *target) mayHaveImage(wanted name) bool {
	found := t.Images[wanted.imageKey()]
	return len(found.Data) == 1 || found.Status == cloud.Failed || found.Status == cloud.Denied
}

// oldFlavor returns what the existing server was built with, and whether that
// was seen in the cloud rather than inferred from the state.
func (s *server) oldFlavor() (flavor *cloud.Flavor, seen bool) {
	if s.old != nil {
		return &s.old.Flavor, true
	}
	if listed := s.target.listedFlavors(name{value: s.Before.Get("flavor_id"), byID: true}); len(listed) > 0 {
		return listed[0], false
	}
	return nil, false
}

func instancesOf(servers []*server) []*model.Instance {
	instances := make([]*model.Instance, len(servers))
	for i, s := range servers {
		instances[i] = s.Instance
	}
	return instances
}
