package aws_test

import "testing"

func TestSlotsAndDevices(t *testing.T) {
	const full, taken = "fail attachment-limit", "fail device-in-use"
	one, held := attachment("x", "vol-1", "i-1", "/dev/sdf"), holding("vol-3", "i-1", "/dev/sdh")
	two := []change{one, attachment("y", "vol-2", "i-1", "/dev/sdg")}
	blocks := `ebs_block_device=[{"device_name":"/dev/sdf","volume_size":1},{"device_name":"/dev/sdg","volume_size":1}]`
	onNew := func(device string) change { return attachment("x", "vol-1", "@aws_instance.app", device) }
	resize := func(to string) change {
		return change{"aws_instance.app", "update", "id=i-1 instance_type=m5.large availability_zone=a", "id=i-1 instance_type=" + to}
	}
	swap := func(actions string) change {
		return change{"aws_volume_attachment.x", actions, "volume_id=vol-3 instance_id=i-1 device_name=/dev/sdh", "volume_id=vol-1 instance_id=i-1 device_name=/dev/sdh"}
	}
	run(t,
		try("at the limit", "pass", two),
		try("over the limit", full, two, held),
		try("an interface takes a shared slot", full, two, ofType("m5.large", 2)),
		try("so does a new one", full, two, create("aws_network_interface_attachment.n", "instance_id=i-1")),
		try("but no dedicated slot", "pass", two, ofType("m7i.large", 2)),
		try("nor one on Xen", "pass", two, ofType("m4.large", 2)),
		try("and maybe one on bare metal", "risk attachment-limit", two, ofType("m5.metal", 2)),
		try("over the limit on Xen", "risk attachment-limit", two, held, ofType("m4.large", 1)),
		try("block devices at the limit", "pass", server(blocks)),
		try("block devices and an attachment", full, server(blocks), onNew("/dev/sdh")),
		try("resized to enough slots", "pass", resize("m7i.large"), held),
		try("resized to too few", full, resize("d3.large"), held),
		try("device of a present volume", taken, attachment("x", "vol-1", "i-1", "/dev/sdh"), held),
		try("device used twice", taken, one, attachment("y", "vol-2", "i-1", "/dev/sdf")),
		try("one name on two instances", "pass", one, attachment("y", "vol-2", "i-2", "/dev/sdf")),
		try("device of the image's root", taken, server(""), onNew("/dev/xvda")),
		try("device of the image's instance store", "pass", server(""), onNew("/dev/sdb")),
		try("device of a block", taken, server(blocks+" instance_type=c5.3xlarge"), onNew("/dev/sdg")),
		try("device freed first", "pass", swap("delete,create"), held),
		try("device freed last", taken, swap("create,delete"), held),
		try("two spellings on Xen", "risk device-in-use", one, attachment("y", "vol-2", "i-1", "/dev/xvdf"), ofType("m4.large", 1)),
		try("two spellings on Nitro", "pass", one, attachment("y", "vol-2", "i-1", "/dev/xvdf")),
	)
}
