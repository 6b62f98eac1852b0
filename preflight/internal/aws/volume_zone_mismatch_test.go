package aws_test

import "testing"

func TestZonesAndOfferings(t *testing.T) {
	const mismatch, unoffered = "fail volume-zone-mismatch", "fail type-not-offered"
	both := []change{volume(""), attachment("x", "@aws_ebs_volume.data", "@aws_instance.app", "/dev/sdf")}
	inNewSubnet, anywhere := server("subnet_id=@aws_subnet.s"), server("subnet_id=null")
	subnet := func(zone string) change { return create("aws_subnet.s", "%s", zone) }
	group := func(subnets string) []change {
		return []change{
			create("aws_launch_template.t", "name=t image_id=ami-1 instance_type=m7i.large"),
			create("aws_autoscaling_group.g", `min_size=1 max_size=1 launch_template=[{"name":"t"}] vpc_zone_identifier=%s`, subnets),
		}
	}
	run(t,
		try("new subnet in the zone", "pass", both, inNewSubnet, subnet("availability_zone=a")),
		try("new subnet elsewhere", mismatch, both, inNewSubnet, subnet("availability_zone=b")),
		try("zone id that matches", "pass", both, inNewSubnet, subnet("availability_zone_id=az1")),
		try("zone id that differs", mismatch, both, inNewSubnet, subnet("availability_zone_id=az2")),
		try("subnet in any zone", "risk volume-zone-mismatch", both, inNewSubnet, subnet("")),
		try("instance in any zone", "risk volume-zone-mismatch", both, anywhere),
		try("volume follows its instance", "pass", volume("availability_zone=@aws_instance.app"), both[1], anywhere),
		try("both follow a subnet", "pass", volume("availability_zone=@aws_subnet.s"), both[1], inNewSubnet, subnet("")),
		try("unknown subnet", "incomplete volume-zone-mismatch?", both, server("subnet_id=?")),
		try("subnet and zone disagree", mismatch, server("availability_zone=b")),
		try("no such zone", "fail not-found", volume("availability_zone=z")),
		try("no such subnet", "fail not-found", server("subnet_id=subnet-z")),
		try("no such image", "fail not-found", server("ami=ami-9")),
		try("offered", "pass", server("instance_type=m7i.large")),
		try("not offered", unoffered, server("instance_type=m7i.large subnet_id=subnet-b")),
		try("no such type", unoffered, server("instance_type=m5.larg")),
		try("EC2 picks a zone that offers it", "pass", server("instance_type=m7i.large subnet_id=null")),
		try("maybe offered", "incomplete type-not-offered?", server("instance_type=m7i.large subnet_id=?")),
		try("offered everywhere", "pass", server("subnet_id=?")),
		try("offered in one zone of a group", "pass", group(`["subnet-a","subnet-b"]`)),
		try("offered in no zone of a group", unoffered, group(`["subnet-b"]`)),
	)
}
