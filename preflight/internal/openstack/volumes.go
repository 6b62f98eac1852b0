package openstack

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A volume is one that exists, or that the plan makes.
type volume struct {
	label string
	// existing is nil for a new volume, and maker for one that exists.
	existing *cloud.Volume
	maker    *model.Instance
	// kind is nil, and zone empty, where they are not known or left to Cinder.
	kind *cloud.VolumeType
	zone string
	// remover destroys it during the apply, directly or with its server.
	remover *model.Instance
}

// A storageUse is a change in what the project stores. Frees are negative.
type storageUse struct {
	instance  *model.Instance
	step      order.Step
	count, gb int64
	kind      *cloud.VolumeType
	zone      string
	// pool is where the volume, or the source that it is cloned from, lies.
	pool string
	// size is that of the whole volume afterwards.
	size int64
	// retype moves the figures of a type only. maybe marks a free that was not seen.
	retype, maybe bool
}

func (t *target) readVolumes() {
	for i := range t.Volumes.Data {
		existing := &t.Volumes.Data[i]
		t.volumesByID[existing.ID] = &volume{
			label: fmt.Sprintf("volume %q", cmp.Or(existing.Name, existing.ID)), existing: existing,
			kind: t.typeNamed(existing.Type), zone: existing.Zone,
		}
	}
	for _, instance := range t.instances {
		if !instance.Is(volumeTypes...) {
			continue
		}
		if instance.Action.Destroys() {
			t.freeVolume(instance, instance.Before.Get("id").Text(), number(instance.Before.Get("size")), instance.Before.Get("volume_type").Text())
		}
		if instance.Action.Creates() {
			t.readNewVolume(instance)
		} else if takes(instance) {
			t.readChangedVolume(instance)
		}
	}
}

// typeNamed never returns nil, since an existing volume may have a type that is
// no longer listed, whose quota still counts.
func (t *target) typeNamed(name string) *cloud.VolumeType {
	return cmp.Or(t.listedVolumeType(name), &cloud.VolumeType{Name: name, SpecsHidden: true})
}

// freeVolume goes by the state, with less certainty, if the volume was not seen.
func (t *target) freeVolume(remover *model.Instance, id string, size int64, typeName string) {
	use := storageUse{instance: remover, step: remover.Free, count: -1, gb: -size, kind: t.typeNamed(typeName), maybe: true}
	if v := t.volumesByID[id]; v != nil {
		if v.remover != nil {
			return
		}
		v.remover = remover
		use.gb, use.kind, use.pool, use.maybe = -v.existing.SizeGB, v.kind, v.existing.Pool, false
	}
	t.storage = append(t.storage, use)
}

// A source is what a new volume is filled from. All of it may be unknown.
type source struct {
	image *cloud.Image
	// size, kind, zone and pool are those of a volume or snapshot.
	size       int64
	kind       *cloud.VolumeType
	zone, pool string
	// copied means that it is a volume or snapshot, seen or not.
	copied bool
}

func (t *target) readNewVolume(instance *model.Instance) {
	after := instance.After
	var from source
	switch {
	case !after.Get("image_id").Unset():
		from.image = t.findImage(instance, name{after.Get("image_id"), "image_id", true})
	case !after.Get("snapshot_id").Unset():
		from = t.snapshotSource(instance, after.Get("snapshot_id"))
	case !after.Get("source_vol_id").Unset():
		from = t.volumeSource(instance, after.Get("source_vol_id"))
	}
	zone := after.Get("availability_zone")
	if zone.Pending() && len(instance.Candidates(zone, serverType)) == 0 {
		t.check.Unknown(model.NoValidBackend, instance, "availability_zone")
	}
	v := &volume{label: instance.Address.String(), maker: instance, zone: cmp.Or(zone.Text(), from.zone)}
	if zone.Text() != "" && !t.hasVolumeZone(instance, zone.Text()) {
		v.zone = ""
	}
	v.kind = t.addVolume(instance, after.Get("size"), after.Get("volume_type"), v.zone, from)
	t.volumeOf[instance] = v
}

// addVolume records a new volume's use, and returns its type if that is known.
func (t *target) addVolume(instance *model.Instance, size, wantedType plan.Value, zone string, from source) *cloud.VolumeType {
	kind := from.kind
	if wantedType.Unset() && from.image != nil && from.image.Properties["cinder_img_volume_type"] != "" {
		wantedType = plan.ValueOf(from.image.Properties["cinder_img_volume_type"])
	}
	// A copy has the type of its source, never the default.
	if !wantedType.Unset() || !from.copied {
		kind = t.findVolumeType(instance, wantedType)
	}
	gb := cmp.Or(max(number(size), 0), from.size)
	if gb == 0 || size.Pending() {
		t.check.Unknown(model.QuotaExceeded, instance, "the volume size")
	} else {
		t.checkSourceSize(instance, gb, from)
	}
	t.storage = append(t.storage, storageUse{
		instance: instance, step: instance.Take, count: 1, gb: gb, size: gb, kind: kind, zone: zone, pool: from.pool,
	})
	return kind
}

func (t *target) snapshotSource(instance *model.Instance, id plan.Value) source {
	if id.Pending() {
		t.check.Unknown(model.VolumeNotAvailable, instance, "the snapshot")
		return source{copied: true}
	}
	if !t.readable(t.VolumeSnapshots, model.VolumeNotAvailable, "the volume snapshots", instance) {
		return source{copied: true}
	}
	for _, snapshot := range t.VolumeSnapshots.Data {
		if snapshot.ID == id.Text() {
			t.checkStatus(instance, fmt.Sprintf("snapshot %q", cmp.Or(snapshot.Name, snapshot.ID)), snapshot.Status, "copied", "available")
			t.readable(t.Volumes, model.QuotaExceeded, "the volumes", instance)
			from := t.volumesByID[snapshot.VolumeID].asSource()
			from.size = snapshot.SizeGB
			return from
		}
	}
	t.missingOrForeign(instance, "snapshot", id.Text())
	return source{copied: true}
}

func (t *target) volumeSource(instance *model.Instance, id plan.Value) source {
	v := t.findVolume(instance, id, "source_vol_id")
	if v != nil && v.existing != nil {
		t.checkStatus(instance, v.label, v.existing.Status, "copied", "available", "in-use")
	} else if v != nil && t.volumeOf[v.maker] == nil {
		// The source comes later in the plan, and has not been read yet.
		v.kind = t.findVolumeType(instance, v.maker.After.Get("volume_type"))
	}
	return v.asSource()
}

func (v *volume) asSource() source {
	switch {
	case v == nil:
		return source{copied: true}
	case v.existing == nil:
		return source{copied: true, size: number(v.maker.After.Get("size")), kind: v.kind, zone: v.zone}
	}
	return source{copied: true, size: v.existing.SizeGB, kind: v.kind, zone: v.zone, pool: v.existing.Pool}
}

// findVolume returns nil, having reported why, if the volume cannot be had.
func (t *target) findVolume(instance *model.Instance, id plan.Value, argument string) *volume {
	if maker := t.check.Follow(instance, id, volumeTypes...); maker != nil {
		return cmp.Or(t.volumeOf[maker], &volume{label: maker.Address.String(), maker: maker})
	}
	if id.Text() == "" {
		t.check.Unknown(model.MultiAttachConflict, instance, argument)
		return nil
	}
	if !t.readable(t.Volumes, model.VolumeNotAvailable, "the volumes", instance) {
		return nil
	}
	if t.volumesByID[id.Text()] == nil {
		t.missingOrForeign(instance, "volume", id.Text())
	}
	return t.volumesByID[id.Text()]
}

// missingOrForeign allows for an administrator, who may use what another project owns.
func (t *target) missingOrForeign(instance *model.Instance, kind, id string) {
	if t.Admin {
		t.check.Unchecked(model.NotFound, fmt.Sprintf("%s %s is not in project %s, but an administrator may use another's", kind, id, t.Project),
			"check that it exists", instance)
		return
	}
	t.missing(instance, kind, "", id, fmt.Sprintf("%s%s %s could not be found.", strings.ToUpper(kind[:1]), kind[1:], id), nil)
}

func (t *target) readChangedVolume(instance *model.Instance) {
	before, size := number(instance.Before.Get("size")), instance.After.Get("size")
	if size.Pending() {
		t.check.Unknown(model.QuotaExceeded, instance, "size")
	}
	use := storageUse{instance: instance, step: instance.Take, kind: t.typeNamed(instance.Before.Get("volume_type").Text())}
	if v := t.volumesByID[instance.Before.Get("id").Text()]; v != nil {
		before, use.pool = v.existing.SizeGB, v.existing.Pool
	}
	use.size = max(number(size), before)
	if use.gb = use.size - before; use.gb > 0 {
		t.storage = append(t.storage, use)
	}
	if instance.Changed("volume_type") {
		use.retype, use.count, use.gb = true, -1, -use.size
		t.storage = append(t.storage, use)
		use.kind, use.count, use.gb = t.findVolumeType(instance, instance.After.Get("volume_type")), 1, use.size
		t.storage = append(t.storage, use)
	}
}

// readDevices adds the volumes that Nova makes for a server's block_device.
func (t *target) readDevices(s *server) {
	zone := ""
	if !t.settings.crossZoneAttach() {
		zone = s.zone
	}
	for _, device := range s.After.Get("block_device").Items() {
		kind, destination, id := device.Get("source_type"), device.Get("destination_type"), device.Get("uuid")
		if kind.Pending() || destination.Pending() {
			t.check.Unknown(model.QuotaExceeded, s.Instance, "block_device")
		}
		if kind.Text() == "volume" || destination.Text() != "volume" {
			continue
		}
		var from source
		switch kind.Text() {
		case "image":
			from.image = t.findImage(s.Instance, name{id, "block_device.uuid", true})
			if number(device.Get("boot_index")) == 0 && s.volumeBacked {
				s.image = from.image
			}
		case "snapshot":
			from = t.snapshotSource(s.Instance, id)
		}
		t.addVolume(s.Instance, device.Get("volume_size"), device.Get("volume_type"), zone, from)
	}
}

// freeDevices frees the volumes that go with a server. Without
// delete_on_termination they stay behind, and go on counting.
func (t *target) freeDevices(s *server) {
	if s.old != nil && t.Volumes.OK() {
		for _, id := range sortedKeys(s.old.Volumes) {
			if s.old.Volumes[id] {
				t.freeVolume(s.Instance, id, 0, "")
			}
		}
		return
	}
	for _, device := range s.Before.Get("block_device").Items() {
		if device.Get("delete_on_termination").True() && device.Get("destination_type").Text() == "volume" {
			t.freeVolume(s.Instance, device.Get("uuid").Text(), number(device.Get("volume_size")), device.Get("volume_type").Text())
		}
	}
}
