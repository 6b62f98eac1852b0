package preflight_test

import (
	"fmt"
	"testing"

	"github.com/tffit/tffit/cloud"
)

func awsAttach(name, volume, instance, device string) awsChange {
	return awsNew("aws_volume_attachment."+name, "volume_id=%s instance_id=%s device_name=%s", volume, instance, device)
}

func awsServer(more string) awsChange {
	return awsNew("aws_instance.app", "ami=ami-1 instance_type=m5.large subnet_id=subnet-a %s", more)
}

func awsVolume(more string) awsChange {
	return awsNew("aws_ebs_volume.data", "availability_zone=a size=10 %s", more)
}

func awsEditInstance(edit func(*cloud.AWSInstance)) func(*cloud.AWS) {
	return func(a *cloud.AWS) { edit(a.Instances["i-1"].Data) }
}

func awsOfType(kind string, interfaces int64) func(*cloud.AWS) {
	return awsEditInstance(func(i *cloud.AWSInstance) { i.Type, i.Interfaces = kind, interfaces })
}

func TestAWSHolders(t *testing.T) {
	const old, moved = "volume_id=vol-1 instance_id=i-2 device_name=/dev/sdf", "volume_id=vol-1 instance_id=i-1 device_name=/dev/sdf"
	const address, busy = "aws_volume_attachment.x", "fail volume-not-available"
	attach, held := awsAttach("x", "vol-1", "i-1", "/dev/sdf"), awsHeld("vol-1", "i-2", "/dev/sdf")
	inState := func(state string) func(*cloud.AWS) {
		return func(a *cloud.AWS) { a.Volumes["vol-1"].Data.State = state }
	}
	sharedBy := func(n int) func(*cloud.AWS) {
		return func(a *cloud.AWS) {
			for i := range n {
				awsHeld("vol-multi", fmt.Sprint("i-other", i), "/dev/sdf")(a)
			}
		}
	}
	share := awsAttach("x", "vol-multi", "i-1", "/dev/sdf")
	replaceServer := awsChange{"aws_instance.app", "delete,create", "id=i-2", awsServer("").after}
	replaceVolume := awsChange{"aws_ebs_volume.data", "delete,create", "id=vol-1 type=gp3 size=8", awsVolume("").after}
	runAWSCases(t,
		awsTry("available", "pass", attach),
		awsTry("in error", busy, attach, inState("error")),
		awsTry("deleting", busy, attach, inState("deleting")),
		awsTry("creating", "risk volume-not-available", attach, inState("creating")),
		awsTry("a new state", "incomplete ?volume-not-available", attach, inState("resting")),
		awsTry("detaching", "risk volume-not-available", attach, held, func(a *cloud.AWS) { a.Volumes["vol-1"].Data.Attachments[0].State = "detaching" }),
		awsTry("held elsewhere", busy, attach, held),
		awsTry("held by this configuration", "fail multi-attach-conflict", attach, held, awsChange{"aws_volume_attachment.y", "no-op", old, old}),
		awsTry("adopted", "pass", attach, awsHeld("vol-1", "i-1", "/dev/sdf")),
		awsTry("same pair on another device", busy, attach, awsHeld("vol-1", "i-1", "/dev/sdg")),
		awsTry("adopted and destroyed", "risk volume-not-available", attach, awsHeld("vol-1", "i-1", "/dev/sdf"), awsChange{"aws_volume_attachment.y", "delete", moved, ""}),
		awsTry("tainted", "pass", awsChange{address, "delete,create", old, old}, held),
		awsTry("moved", "pass", awsChange{address, "delete,create", old, moved}, held),
		awsTry("moved, creating first", busy, awsChange{address, "create,delete", old, moved}, held),
		awsTry("moved with skip_destroy", busy, awsChange{address, "delete,create", old + " skip_destroy=true", moved}, held),
		awsTry("skip_destroy on a replaced instance", "pass", held, replaceServer,
			awsChange{address, "delete,create", old + " skip_destroy=true", "volume_id=vol-1 instance_id=@aws_instance.app device_name=/dev/sdf"}),
		awsTry("moved between resources", "risk volume-not-available", attach, held, awsChange{"aws_volume_attachment.y", "delete", old, ""}),
		awsTry("deleted with its instance", busy, replaceServer, awsAttach("x", "vol-root2", "@aws_instance.app", "/dev/sdf")),
		awsTry("replaced while attached", busy, replaceVolume, held),
		awsTry("replaced once detached", "pass", replaceVolume, held, awsChange{address, "delete", old, ""}),
		awsTry("made twice", "risk multi-attach-conflict", attach, awsAttach("y", "vol-1", "i-1", "/dev/sdf")),
		awsTry("16 holders", "pass", share, sharedBy(15)),
		awsTry("17 holders", busy, share, sharedBy(16)),
		awsTry("shared with Xen", "fail multi-attach-conflict", share, awsOfType("m4.large", 1)),
		awsTry("shared with bare metal", "pass", share, awsOfType("m5.metal", 1)),
		awsTry("shared twice with one instance", "fail multi-attach-conflict", share, awsAttach("y", "vol-multi", "i-1", "/dev/sdg")),
		awsTry("unknown volume", "incomplete ?volume-not-available", awsAttach("x", "?", "i-1", "/dev/sdf")),
		awsTry("missing instance", "fail not-found", awsAttach("x", "vol-1", "i-9", "/dev/sdf")),
		awsTry("terminated instance", "fail not-found", attach, awsEditInstance(func(i *cloud.AWSInstance) { i.State = "terminated" })),
		awsTry("stopped instance", "pass", attach, awsEditInstance(func(i *cloud.AWSInstance) { i.State = "stopped" })),
		awsTry("denied", "incomplete ?volume-not-available", attach, func(a *cloud.AWS) { a.Volumes["vol-1"] = cloud.Section[*cloud.AWSVolume]{Status: cloud.Denied} }),
	)
}

func TestAWSZonesAndOfferings(t *testing.T) {
	const mismatch, unoffered = "fail volume-zone-mismatch", "fail type-not-offered"
	both := []awsChange{awsVolume(""), awsAttach("x", "@aws_ebs_volume.data", "@aws_instance.app", "/dev/sdf")}
	inNewSubnet, anywhere := awsServer("subnet_id=@aws_subnet.s"), awsServer("subnet_id=null")
	subnet := func(zone string) awsChange { return awsNew("aws_subnet.s", "%s", zone) }
	group := func(subnets string) []awsChange {
		return []awsChange{
			awsNew("aws_launch_template.t", "name=t image_id=ami-1 instance_type=m7i.large"),
			awsNew("aws_autoscaling_group.g", `min_size=1 max_size=1 launch_template=[{"name":"t"}] vpc_zone_identifier=%s`, subnets),
		}
	}
	runAWSCases(t,
		awsTry("new subnet in the zone", "pass", both, inNewSubnet, subnet("availability_zone=a")),
		awsTry("new subnet elsewhere", mismatch, both, inNewSubnet, subnet("availability_zone=b")),
		awsTry("zone id that matches", "pass", both, inNewSubnet, subnet("availability_zone_id=az1")),
		awsTry("zone id that differs", mismatch, both, inNewSubnet, subnet("availability_zone_id=az2")),
		awsTry("subnet in any zone", "risk volume-zone-mismatch", both, inNewSubnet, subnet("")),
		awsTry("instance in any zone", "risk volume-zone-mismatch", both, anywhere),
		awsTry("volume follows its instance", "pass", awsVolume("availability_zone=@aws_instance.app"), both[1], anywhere),
		awsTry("both follow a subnet", "pass", awsVolume("availability_zone=@aws_subnet.s"), both[1], inNewSubnet, subnet("")),
		awsTry("unknown subnet", "incomplete ?volume-zone-mismatch", both, awsServer("subnet_id=?")),
		awsTry("subnet and zone disagree", mismatch, awsServer("availability_zone=b")),
		awsTry("no such zone", "fail not-found", awsVolume("availability_zone=z")),
		awsTry("no such subnet", "fail not-found", awsServer("subnet_id=subnet-z")),
		awsTry("no such image", "fail not-found", awsServer("ami=ami-9")),
		awsTry("offered", "pass", awsServer("instance_type=m7i.large")),
		awsTry("not offered", unoffered, awsServer("instance_type=m7i.large subnet_id=subnet-b")),
		awsTry("no such type", unoffered, awsServer("instance_type=m5.larg")),
		awsTry("EC2 picks a zone that offers it", "pass", awsServer("instance_type=m7i.large subnet_id=null")),
		awsTry("maybe offered", "incomplete ?type-not-offered", awsServer("instance_type=m7i.large subnet_id=?")),
		awsTry("offered everywhere", "pass", awsServer("subnet_id=?")),
		awsTry("offered in one zone of a group", "pass", group(`["subnet-a","subnet-b"]`)),
		awsTry("offered in no zone of a group", unoffered, group(`["subnet-b"]`)),
	)
}

func TestAWSSlotsAndDevices(t *testing.T) {
	const full, taken = "fail attachment-limit", "fail device-in-use"
	one, held := awsAttach("x", "vol-1", "i-1", "/dev/sdf"), awsHeld("vol-3", "i-1", "/dev/sdh")
	two := []awsChange{one, awsAttach("y", "vol-2", "i-1", "/dev/sdg")}
	blocks := `ebs_block_device=[{"device_name":"/dev/sdf","volume_size":1},{"device_name":"/dev/sdg","volume_size":1}]`
	onNew := func(device string) awsChange { return awsAttach("x", "vol-1", "@aws_instance.app", device) }
	resize := func(to string) awsChange {
		return awsChange{"aws_instance.app", "update", "id=i-1 instance_type=m5.large availability_zone=a", "id=i-1 instance_type=" + to}
	}
	swap := func(actions string) awsChange {
		return awsChange{"aws_volume_attachment.x", actions, "volume_id=vol-3 instance_id=i-1 device_name=/dev/sdh", "volume_id=vol-1 instance_id=i-1 device_name=/dev/sdh"}
	}
	runAWSCases(t,
		awsTry("at the limit", "pass", two),
		awsTry("over the limit", full, two, held),
		awsTry("an interface takes a shared slot", full, two, awsOfType("m5.large", 2)),
		awsTry("so does a new one", full, two, awsNew("aws_network_interface_attachment.n", "instance_id=i-1")),
		awsTry("but no dedicated slot", "pass", two, awsOfType("m7i.large", 2)),
		awsTry("nor one on Xen", "pass", two, awsOfType("m4.large", 2)),
		awsTry("and maybe one on bare metal", "risk attachment-limit", two, awsOfType("m5.metal", 2)),
		awsTry("over the limit on Xen", "risk attachment-limit", two, held, awsOfType("m4.large", 1)),
		awsTry("block devices at the limit", "pass", awsServer(blocks)),
		awsTry("block devices and an attachment", full, awsServer(blocks), onNew("/dev/sdh")),
		awsTry("resized to enough slots", "pass", resize("m7i.large"), held),
		awsTry("resized to too few", full, resize("d3.large"), held),
		awsTry("device of a present volume", taken, awsAttach("x", "vol-1", "i-1", "/dev/sdh"), held),
		awsTry("device used twice", taken, one, awsAttach("y", "vol-2", "i-1", "/dev/sdf")),
		awsTry("one name on two instances", "pass", one, awsAttach("y", "vol-2", "i-2", "/dev/sdf")),
		awsTry("device of the image's root", taken, awsServer(""), onNew("/dev/xvda")),
		awsTry("device of the image's instance store", "pass", awsServer(""), onNew("/dev/sdb")),
		awsTry("device of a block", taken, awsServer(blocks+" instance_type=c5.3xlarge"), onNew("/dev/sdg")),
		awsTry("device freed first", "pass", swap("delete,create"), held),
		awsTry("device freed last", taken, swap("create,delete"), held),
		awsTry("two spellings on Xen", "risk device-in-use", one, awsAttach("y", "vol-2", "i-1", "/dev/xvdf"), awsOfType("m4.large", 1)),
		awsTry("two spellings on Nitro", "pass", one, awsAttach("y", "vol-2", "i-1", "/dev/xvdf")),
	)
}

func TestAWSVolumeLimits(t *testing.T) {
	const invalid = "fail invalid-volume"
	resize := func(size string) awsChange {
		return awsChange{"aws_ebs_volume.data", "update", "id=vol-1 type=gp2 size=24 iops=100", "id=vol-1 type=gp2 iops=100 size=" + size}
	}
	runAWSCases(t,
		awsTry("least st1", "pass", awsVolume("type=st1 size=125")),
		awsTry("too small", invalid, awsVolume("type=st1 size=124")),
		awsTry("too large", invalid, awsVolume("size=16385")),
		awsTry("most IOPS", "pass", awsVolume("type=gp3 size=160 iops=80000")),
		awsTry("too many IOPS", invalid, awsVolume("type=gp3 size=200 iops=80001")),
		awsTry("too many for its size", "risk invalid-volume", awsVolume("type=gp3 iops=5001")),
		awsTry("no IOPS on io2", invalid, awsVolume("type=io2")),
		awsTry("IOPS on the default type", invalid, awsVolume("iops=100")),
		awsTry("most throughput", "pass", awsVolume("type=gp3 throughput=750")),
		awsTry("too much for its IOPS", "risk invalid-volume", awsVolume("type=gp3 throughput=751")),
		awsTry("Multi-Attach on io2", "pass", awsVolume("type=io2 iops=100 multi_attach_enabled=true")),
		awsTry("Multi-Attach on gp3", invalid, awsVolume("type=gp3 multi_attach_enabled=true")),
		awsTry("a type from the future", "incomplete ?quota-exceeded", awsVolume("type=gp9")),
		awsTry("smaller than its snapshot", invalid, awsVolume("snapshot_id=snap-1")),
		awsTry("root as large as its image", "pass", awsServer(`root_block_device=[{"volume_size":8}]`)),
		awsTry("root smaller than its image", invalid, awsServer(`root_block_device=[{"volume_size":7}]`)),
		awsTry("grown to the quota", "pass", resize("1024")),
		awsTry("grown past the quota", "fail quota-exceeded", resize("1025")),
		awsTry("shrunk", invalid, resize("23")),
	)
}

func TestAWSQuotas(t *testing.T) {
	const over, unsure = "fail quota-exceeded", "incomplete ?quota-exceeded"
	large, second := awsServer("instance_type=c5.3xlarge"), awsNew("aws_instance.more", "%s", awsServer("").after)
	replace := func(actions string) awsChange { return awsChange{second.address, actions, "id=i-1", second.after} }
	group := func(more string) awsChange {
		return awsNew("aws_autoscaling_group.g", `min_size=0 max_size=20 launch_template=[{"id":"lt-1"}] vpc_zone_identifier=["subnet-a"] %s`, more)
	}
	scale := func(to string) awsChange {
		return awsChange{"aws_autoscaling_group.g", "update", group("desired_capacity=2").after, group(to).after}
	}
	reserve := func(kind string) func(*cloud.AWS) {
		return func(a *cloud.AWS) { a.Reserved.Data = []cloud.AWSUse{{Type: kind, Count: 1}} }
	}
	spot := ` instance_market_options=[{"market_type":"spot"}]`
	start := awsNew("aws_ec2_instance_state.s", "instance_id=i-1 state=running")
	runAWSCases(t,
		awsTry("at the vCPU quota", "pass", large),
		awsTry("over it", over, large, second),
		awsTry("Spot has its own", "pass", awsServer("instance_type=c5.3xlarge"+spot), second),
		awsTry("over the Spot quota", over, awsServer("instance_type=c5.4xlarge"+spot)),
		awsTry("Inf is not I", over, awsServer("instance_type=inf1.xlarge")),
		awsTry("an unknown family", unsure, awsServer("instance_type=q9.large")),
		awsTry("replaced at the quota", "pass", large, replace("delete,create")),
		awsTry("replaced, creating first", "risk quota-exceeded", large, replace("create,delete")),
		awsTry("a destroy may come late", "risk quota-exceeded", large, second, awsChange{"aws_instance.old", "delete", "id=i-1", ""}),
		awsTry("a stopped instance frees nothing", over, large, replace("delete,create"), awsEditInstance(func(i *cloud.AWSInstance) { i.State = "stopped" })),
		awsTry("resized within it", "pass", awsChange{"aws_instance.app", "update", "id=i-1 instance_type=m5.large", "instance_type=c5.3xlarge"}, second),
		awsTry("resized past it", over, awsChange{"aws_instance.app", "update", "id=i-1 instance_type=m5.large", "instance_type=c5.4xlarge"}),
		awsTry("starting what runs", "pass", large, start),
		awsTry("starting what is stopped", over, large, start, awsEditInstance(func(i *cloud.AWSInstance) { i.State = "stopped" })),
		awsTry("an unused reservation", over, large, reserve("m5.large")),
		awsTry("one that it may fill", unsure, large, reserve("c5.3xlarge")),
		awsTry("reservations denied", unsure, large, func(a *cloud.AWS) { a.Reserved.Status = cloud.Denied }),
		awsTry("an increase is asked for", "risk quota-exceeded", large, second,
			awsNew("aws_servicequotas_service_quota.q", "service_code=ec2 quota_code=L-1216C47A value=18")),
		awsTry("a quota of another name", unsure, large, func(a *cloud.AWS) { a.Quotas["ec2/L-1216C47A"] = cloud.Known(cloud.AWSQuota{Name: "VPCs", Value: 1}) }),
		awsTry("a group that fits", "pass", group("desired_capacity=6")),
		awsTry("a group that does not", over, group("desired_capacity=7")),
		awsTry("a group of its least size", over, group("min_size=7")),
		awsTry("scaled to the quota", "pass", scale("desired_capacity=8")),
		awsTry("scaled past it", over, scale("min_size=9")),
		awsTry("a group makes room in its own time", "risk quota-exceeded", large, second, scale("desired_capacity=0")),
		awsTry("a missing template", "fail not-found", group(`min_size=1 launch_template=[{"id":"lt-9"}]`)),
		awsTry("mixed instances", "incomplete ?not-modelled", group(`min_size=1 mixed_instances_policy=[{"x":1}]`)),
		awsTry("a node group", "incomplete ?not-modelled", awsNew("aws_eks_node_group.n", "")),
		awsTry("a node group's tags", "pass", awsChange{"aws_eks_node_group.n", "update", "disk_size=1", `disk_size=1 tags={"a":"b"}`}),
		awsTry("a root volume at the quota", "pass", awsVolume("type=gp3 size=992"), second),
		awsTry("a root volume over it", over, awsVolume("type=gp3 size=993"), second),
		awsTry("a replaced root makes room", "pass", awsVolume("type=gp3 size=1000"), replace("delete,create")),
		awsTry("the size of a snapshot", over, awsVolume("size=null snapshot_id=snap-1")),
		awsTry("at the IOPS quota", "pass", awsVolume("type=io2 iops=9000")),
		awsTry("over the IOPS quota", over, awsVolume("type=io2 iops=9001")),
		awsTry("an unknown size", unsure, awsVolume("size=?")),
		awsTry("an unknown image", unsure, awsServer("ami=?")),
		awsTry("with a known root", "pass", awsServer(`ami=? root_block_device=[{"volume_size":8,"volume_type":"gp3"}]`)),
		awsTry("another account's state", unsure, large, awsChange{"aws_instance.old", "no-op", "id=i-7 arn=arn:aws:ec2:eu-west-1:222222222222:instance/i-7", ""}),
	)
}
