package aws

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A launch is some identical instances that one resource starts.
type launch struct {
	*model.Instance
	spec
	count int64
	// sized is nil if the instance type could not be told.
	sized *cloud.AWSInstanceType
	// disksInDoubt means that there may be more disks than those listed.
	disksInDoubt bool
}

// A spec says what to launch, as an instance or a launch template does.
type spec struct {
	kind, image, tenancy, market plan.Value
	interfaces                   int64
	interfacesInDoubt            bool
	disks                        []disk
	zone                         zone
}

func (s spec) spot() bool { return s.market.Text() == "spot" }

func (t *target) readLaunches() {
	for _, instance := range t.instances {
		var l *launch
		switch {
		case instance.Is(machineTypes...) && instance.Action.Creates():
			l = t.machineLaunch(instance)
		case instance.Is(groupType) && takes(instance):
			l = t.groupLaunch(instance)
		}
		if l != nil {
			t.launches = append(t.launches, l)
		}
	}
}

// machineLaunch returns nil if the instance's launch template could not be told.
func (t *target) machineLaunch(instance *model.Instance) *launch {
	l, seen := t.launchOf[instance]
	if seen {
		return l
	}
	t.launchOf[instance] = nil
	after := instance.After
	var base spec
	if reference := after.Get("launch_template").First(); !reference.Unset() {
		var found bool
		if base, found = t.template(instance, reference); !found {
			return nil
		}
	}
	l = &launch{Instance: instance, count: 1, spec: spec{
		kind: either(after.Get("instance_type"), base.kind), image: either(after.Get("ami"), base.image),
		tenancy: either(after.Get("tenancy"), base.tenancy), market: base.market,
		interfaces: max(base.interfaces, int64(len(after.Get("network_interface").Items())), 1) +
			int64(len(after.Get("secondary_network_interface").Items())),
		zone: t.placement(instance, base.zone),
	}}
	if options := after.Get("instance_market_options").First(); options.Pending() {
		l.market = options
	} else if instance.Is(spotRequestType) || len(options.Keys()) > 0 {
		if l.market = text("spot"); options.Get("market_type").Text() != "" {
			l.market = options.Get("market_type")
		}
	}
	if !either(after.Get("host_id"), after.Get("host_resource_group_arn")).Unset() {
		l.tenancy = text("host")
	}
	l.interfacesInDoubt = base.interfacesInDoubt || after.Get("network_interface").Pending() || after.Get("secondary_network_interface").Pending()
	l.disks = overlay(base.disks, t.ownDisks(l))
	t.resolve(l, after.Get("root_block_device").First())
	t.launchOf[instance] = l
	return l
}

func (t *target) ownDisks(l *launch) (disks []disk) {
	blocks := l.After.Get("ebs_block_device")
	if l.disksInDoubt = blocks.Pending(); l.disksInDoubt {
		t.check.Unknown(model.QuotaExceeded, l.Instance, "ebs_block_device")
	}
	for _, block := range blocks.Items() {
		disks = append(disks, blockDisk(block.Get("device_name"), block))
	}
	for _, block := range l.After.Get("ephemeral_block_device").Items() {
		disks = append(disks, disk{device: block.Get("device_name"), none: true})
	}
	return disks
}

// resolve looks up the launch's type and image, and adds the image's disks.
func (t *target) resolve(l *launch, rootBlock plan.Value) {
	l.sized = t.sizeFor(l.Instance, l.kind)
	root := blockDisk(plan.Value{}, rootBlock)
	if rootBlock.Pending() {
		t.check.Unknown(model.QuotaExceeded, l.Instance, "root_block_device")
	}
	if id := l.image.Text(); id != "" && !strings.HasPrefix(id, "resolve:") {
		image := require(t, l.Instance, model.QuotaExceeded, anImage, id, ask(&t.query.Images, t.Images, id))
		if image == nil {
			l.disks, l.disksInDoubt = slices.DeleteFunc(l.disks, func(d disk) bool { return d.size.Unset() || d.kind.Unset() }), true
		} else {
			l.disks = withImage(l.disks, root, image)
		}
	} else {
		t.withoutImage(l, root)
	}
	l.disks = slices.DeleteFunc(l.disks, func(d disk) bool { return d.none })
	for i, d := range l.disks {
		l.disks[i] = t.complete(l.Instance, d)
		if d.guessed {
			t.check.Assume(fmt.Sprintf("a dynamic block device of %s leaves to EC2 the size or type that plan JSON does not show; --config-dir would tell",
				l.Address.Block()))
		}
	}
}

func withImage(disks []disk, root disk, image *cloud.AWSImage) []disk {
	base := cloudDisks(image.Devices)
	for i := range base {
		base[i].least = image.Devices[i].SizeGiB
	}
	disks = overlay(base, disks)
	if root.device = text(image.RootDevice); slices.ContainsFunc(base, func(d disk) bool { return d.device.Text() == image.RootDevice }) {
		disks = overlay(disks, []disk{root})
	}
	return disks
}

// withoutImage makes do where the configuration spells out the root volume.
func (t *target) withoutImage(l *launch, root disk) {
	if at := slices.IndexFunc(l.disks, func(d disk) bool { return slices.Contains(usualRoots, d.device.Text()) }); at >= 0 {
		root.device = l.disks[at].device
		root, l.disks = root.over(l.disks[at]), slices.Delete(l.disks, at, at+1)
	}
	if root.size.Unset() || root.kind.Unset() {
		t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("the image of %s is not known before the apply, and so neither is its root volume", l.Address.Resource()),
			"check a plan instead, or give the root volume's size and type", l.Instance)
		l.disksInDoubt = true
		return
	}
	t.check.Assume(fmt.Sprintf("the image of %s, not known before the apply, has no volume but a root that fits the given size", l.Address.Block()))
	l.disks = append(l.disks, root)
}

// usualRoots are the names that images give their root device.
var usualRoots = []string{"/dev/sda1", "/dev/xvda"}
