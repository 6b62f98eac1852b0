package aws_test

import "testing"

func TestVolumeLimits(t *testing.T) {
	const invalid = "fail invalid-volume"
	resize := func(size string) change {
		return change{"aws_ebs_volume.data", "update", "id=vol-1 type=gp2 size=24 iops=100", "id=vol-1 type=gp2 iops=100 size=" + size}
	}
	run(t,
		try("least st1", "pass", volume("type=st1 size=125")),
		try("too small", invalid, volume("type=st1 size=124")),
		try("too large", invalid, volume("size=16385")),
		try("most IOPS", "pass", volume("type=gp3 size=160 iops=80000")),
		try("too many IOPS", invalid, volume("type=gp3 size=200 iops=80001")),
		try("too many for its size", "risk invalid-volume", volume("type=gp3 iops=5001")),
		try("no IOPS on io2", invalid, volume("type=io2")),
		try("IOPS on the default type", invalid, volume("iops=100")),
		try("most throughput", "pass", volume("type=gp3 throughput=750")),
		try("too much for its IOPS", "risk invalid-volume", volume("type=gp3 throughput=751")),
		try("Multi-Attach on io2", "pass", volume("type=io2 iops=100 multi_attach_enabled=true")),
		try("Multi-Attach on gp3", invalid, volume("type=gp3 multi_attach_enabled=true")),
		try("a type from the future", "incomplete invalid-volume? quota-exceeded?", volume("type=gp9")),
		try("smaller than its snapshot", invalid, volume("snapshot_id=snap-1")),
		try("root as large as its image", "pass", server(`root_block_device=[{"volume_size":8}]`)),
		try("root smaller than its image", invalid, server(`root_block_device=[{"volume_size":7}]`)),
		try("grown to the quota", "pass", resize("1024")),
		try("grown past the quota", "fail quota-exceeded", resize("1025")),
		try("shrunk", invalid, resize("23")),
	)
}
