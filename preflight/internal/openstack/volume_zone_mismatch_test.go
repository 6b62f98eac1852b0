package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestAttachingAcrossZones(t *testing.T) {
	// The server is in east.
	volumeIn := func(zone string, volumeZones ...string) func(*cloud.OpenStack) {
		return all(withVolume("available"), func(o *cloud.OpenStack) {
			o.Servers.Data[0].Zone = "east"
			o.Volumes.Data[0].Zone = zone
			o.ComputeZones.Data = []string{"east", "west"}
			o.VolumeZones.Data = volumeZones
		})
	}
	mirrored := volumeIn("west", "east", "west")
	alreadyCrosses := func(o *cloud.OpenStack) {
		o.Volumes.Data = append(o.Volumes.Data, cloud.Volume{ID: "other", Zone: "west", Servers: []string{"s"}})
	}
	const setting, unknown = "cinder.cross_az_attach", "incomplete volume-zone-mismatch?"
	run(t, []row{
		{"the same zone", attach, volumeIn("east", "east", "west"), "pass", ""},
		{"Cinder has a zone of its own", attach, volumeIn("nova", "nova"), "pass", "cross_az_attach is true"},
		{"the zones mirror each other", attach, mirrored, unknown, "mirror"},
		{"they could not be read", attach, all(mirrored, func(o *cloud.OpenStack) { o.VolumeZones.Status = cloud.Denied }), unknown, "volume zones"},
		{"an attachment crosses them already", attach, all(mirrored, alreadyCrosses), "pass", ""},
		{"nova.conf allows it", attach, all(mirrored, withSetting(setting, "true")), "pass", ""},
		{"nova.conf forbids it", attach, all(mirrored, withSetting(setting, "false")), "fail volume-zone-mismatch:1", ""},
	})
}
