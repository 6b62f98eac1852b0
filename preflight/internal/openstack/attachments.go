package openstack

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// An attachment is a volume that the plan gives to a server.
type attachment struct {
	// instance is an attach resource, or a server with a block_device.
	instance *model.Instance
	volume   *volume
	// server is the one that the plan changes, and serverID that of one that exists.
	server   *server
	serverID string
	// multiattach is the argument that lets the request name a shared volume.
	multiattach, boots bool
	// undecided means that the argument is not known yet.
	undecided bool
}

func (t *target) readAttachments() {
	for _, instance := range t.instances {
		switch after := instance.After; {
		case !instance.Action.Creates():
		case instance.Is(attachType):
			id := after.Get("instance_id")
			// Which server it is matters only under these settings.
			maker, _ := instance.Linked(id, serverType)
			if !t.settings.crossZoneAttach() || t.settings.number("compute.max_disk_devices_to_attach", -1) >= 0 {
				maker = t.check.Follow(instance, id, serverType)
			}
			t.attach(&attachment{
				instance: instance, multiattach: after.Get("multiattach").True(), undecided: after.Get("multiattach").Pending(),
				server: t.serverOf[maker], serverID: id.Text(),
			}, after.Get("volume_id"), "volume_id")
		case instance.Is(outsideAttachType...):
			t.attach(&attachment{instance: instance, multiattach: true}, after.Get("volume_id"), "volume_id")
		case instance.Is(serverType):
			t.readDeviceAttachments(t.serverOf[instance])
		}
	}
}

func (t *target) readDeviceAttachments(s *server) {
	devices := s.After.Get("block_device").Items()
	// These lift the whole request to a microversion that allows multiattach.
	lifted := s.node != "" && !s.forced || slices.ContainsFunc(devices, func(device plan.Value) bool {
		return device.Get("multiattach").True() || !device.Get("volume_type").Unset()
	})
	undecided := !lifted && slices.ContainsFunc(devices, func(device plan.Value) bool { return device.Get("multiattach").Pending() })
	for _, device := range devices {
		if device.Get("source_type").Text() != "volume" {
			continue
		}
		a := &attachment{
			instance: s.Instance, server: s, multiattach: lifted, undecided: undecided,
			boots: s.volumeBacked && number(device.Get("boot_index")) == 0,
		}
		if t.attach(a, device.Get("uuid"), "block_device.uuid"); a.volume == nil {
			continue
		}
		if !t.settings.crossZoneAttach() && s.zone == "" {
			s.zone = a.volume.zone
		}
		if a.boots && a.volume.maker != nil {
			s.image = t.plannedVolumeImage(a.volume.maker)
		}
	}
}

// plannedVolumeImage returns the image whose properties a new volume inherits.
func (t *target) plannedVolumeImage(maker *model.Instance) *cloud.Image {
	if found := t.Images[name{value: maker.After.Get("image_id"), byID: true}.imageKey()].Data; len(found) == 1 {
		return &found[0]
	}
	return nil
}

func (t *target) attach(a *attachment, id plan.Value, argument string) {
	if a.volume = t.findVolume(a.instance, id, argument); a.volume != nil {
		t.attachments = append(t.attachments, a)
	}
}

// A holder is a present attachment of a volume.
type holder struct {
	serverID string
	// managed means that this configuration made it. leaves, if not nil, ends it.
	managed bool
	leaves  *model.Instance
}

// holders returns, by volume id, what this configuration knows of each attachment.
func (t *target) holders() map[string][]holder {
	type pair struct{ volume, server string }
	attachedBy, servers := map[pair]*model.Instance{}, map[string]*model.Instance{}
	for _, instance := range t.instances {
		before := instance.Before
		switch {
		case instance.Is(attachType), instance.Is(outsideAttachType...):
			attachedBy[pair{before.Get("volume_id").Text(), before.Get("instance_id").Text()}] = instance
		case instance.Is(serverType):
			servers[before.Get("id").Text()] = instance
			for _, device := range before.Get("block_device").Items() {
				attachedBy[pair{device.Get("uuid").Text(), before.Get("id").Text()}] = instance
			}
		}
	}
	holders := map[string][]holder{}
	for _, v := range t.Volumes.Data {
		for _, id := range v.Servers {
			by := attachedBy[pair{v.ID, id}]
			h := holder{serverID: id, managed: by != nil}
			if by != nil && by.Action.Destroys() {
				h.leaves = by
			} else if s := servers[id]; id != "" && s != nil && s.Action.Destroys() {
				h.leaves = s
			}
			holders[v.ID] = append(holders[v.ID], h)
		}
	}
	return holders
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
