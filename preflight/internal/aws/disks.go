package aws

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A disk describes a volume to be made: by itself, or by a block device mapping.
type disk struct {
	device                                 plan.Value
	kind, size, iops, throughput, snapshot plan.Value
	// none marks a mapping that makes no volume, and hides any beneath it.
	none bool
	// least is the size of the snapshot behind it, if that is known.
	least int64
	// guessed means that a dynamic block hides whether it gives the size or the type.
	guessed bool
}

const defaultVolumeType = "gp2"

// either returns the first value that the configuration gives.
func either(values ...plan.Value) plan.Value {
	for _, value := range values {
		if !value.Unset() {
			return value
		}
	}
	return plan.Value{}
}

func text(s string) plan.Value { return plan.ValueOf(s) }

// amount takes zero for left out, as the provider does.
func amount(value plan.Value) plan.Value {
	if value.Text() == "0" {
		return plan.Value{}
	}
	return value
}

func figure(n int64) plan.Value { return amount(plan.ValueOf(float64(n))) }

func volumeDisk(v plan.Value) disk {
	return disk{
		kind: v.Get("type"), size: amount(v.Get("size")), iops: amount(v.Get("iops")),
		throughput: amount(v.Get("throughput")), snapshot: v.Get("snapshot_id"),
	}
}

// blockDisk reads a block of an instance, or the ebs block of a launch template.
// What a dynamic block hides is nearly always left for EC2 to fill in.
func blockDisk(device, block plan.Value) disk {
	get := func(name string) plan.Value {
		if block.Get(name).Hidden() {
			return plan.Value{}
		}
		return amount(block.Get(name))
	}
	return disk{
		device: device, kind: get("volume_type"), size: get("volume_size"), iops: get("iops"),
		throughput: get("throughput"), snapshot: get("snapshot_id"),
		guessed: block.Get("volume_size").Hidden() || block.Get("volume_type").Hidden(),
	}
}

func cloudDisks(devices []cloud.AWSDevice) (disks []disk) {
	for _, d := range devices {
		disks = append(disks, disk{
			device: text(d.Name), kind: text(d.Type), size: figure(d.SizeGiB), iops: figure(d.IOPS), snapshot: text(d.Snapshot), none: d.NoVolume,
		})
	}
	return disks
}

// over fills in what the disk leaves out from the one beneath it.
func (d disk) over(base disk) disk {
	if d.kind.Unset() || d.kind.Text() == base.kind.Text() {
		d.iops, d.throughput = either(d.iops, base.iops), either(d.throughput, base.throughput)
	}
	if d.snapshot.Unset() {
		d.snapshot, d.least, d.size = base.snapshot, base.least, either(d.size, base.size)
	}
	d.kind, d.guessed = either(d.kind, base.kind), d.guessed || base.guessed
	return d
}

// overlay lays mappings over those of the same device names.
func overlay(base, top []disk) []disk {
	merged := slices.Clone(base)
	for _, d := range top {
		at := slices.IndexFunc(base, func(b disk) bool { return b.device.Text() != "" && b.device.Text() == d.device.Text() })
		if at < 0 {
			merged = append(merged, d)
		} else {
			merged[at] = d.over(base[at])
		}
	}
	return merged
}

// complete applies the defaults of a new volume.
func (t *target) complete(maker *model.Instance, d disk) disk {
	d.kind = either(d.kind, text(defaultVolumeType))
	if id := d.snapshot.Text(); id != "" {
		if size := require(t, maker, model.InvalidVolume, aSnapshot, id, ask(&t.query.Snapshots, t.Snapshots, id)); size != nil {
			d.least = *size
		}
	}
	d.size = either(d.size, figure(d.least))
	return d
}

// volumeChange returns an aws_ebs_volume as it is, and as an update leaves it.
func volumeChange(instance *model.Instance) (before, after disk) {
	before = volumeDisk(instance.Before)
	return before, modification(before, volumeDisk(instance.After))
}

// rootChange is volumeChange for the root volume of an aws_instance.
func rootChange(instance *model.Instance) (before, after disk, modified bool) {
	root := func(v plan.Value) disk { return blockDisk(plan.Value{}, v.Get("root_block_device").First()) }
	before, after = root(instance.Before), root(instance.After)
	modified = model.Differs(before.kind, after.kind) || model.Differs(before.size, after.size) ||
		model.Differs(before.iops, after.iops) || model.Differs(before.throughput, after.throughput)
	return before, modification(before, after), modified && !before.size.Unset()
}

func modification(before, after disk) disk {
	after.kind, after.size = either(after.kind, before.kind), either(after.size, before.size)
	after.iops, after.throughput = either(after.iops, before.iops), either(after.throughput, before.throughput)
	return after
}

// A plannedDisk is a volume that the apply makes or modifies.
type plannedDisk struct {
	disk
	owner *model.Instance
	count int64
	// before is nil for a new volume.
	before *disk
}

// strict reports whether an argument that the type has no use for is refused.
// Elsewhere the provider drops it, or a plan repeats it.
func (d plannedDisk) strict() bool { return d.owner.Is(volumeType) && d.before == nil }

func (t *target) readDisks() {
	for _, instance := range t.instances {
		switch {
		case instance.Is(volumeType) && instance.Action.Creates():
			t.checkZoneExists(instance, instance.After.Get("availability_zone").Text())
			t.disks = append(t.disks, plannedDisk{t.complete(instance, volumeDisk(instance.After)), instance, 1, nil})
		case instance.Is(volumeType) && takes(instance):
			before, after := volumeChange(instance)
			t.disks = append(t.disks, plannedDisk{after, instance, 1, &before})
		case instance.Is(instanceType) && instance.Action == plan.Update:
			if before, after, modified := rootChange(instance); modified {
				t.disks = append(t.disks, plannedDisk{after, instance, 1, &before})
			}
		}
	}
	for _, l := range t.launches {
		for _, d := range l.disks {
			t.disks = append(t.disks, plannedDisk{d, l.Instance, l.count, nil})
		}
	}
}
