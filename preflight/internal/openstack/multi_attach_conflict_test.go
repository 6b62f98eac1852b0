package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestMultiattach(t *testing.T) {
	attaching := func(volume, multiattach string) ruletest.Input {
		return hcl(`
			resource "openstack_blockstorage_volume_v3" "new" { size = 10 }
			resource "openstack_compute_volume_attach_v2" "a" {
				instance_id = "s"
				volume_id   = ` + volume + `
				multiattach = ` + multiattach + `
			}`)
	}
	const newVolume = "openstack_blockstorage_volume_v3.new.id"
	shared := all(withVolume("available"), func(o *cloud.OpenStack) { o.Volumes.Data[0].Multiattach = true })
	hiddenType := all(withServer, func(o *cloud.OpenStack) { o.VolumeTypes.Data[0].SpecsHidden = true })
	run(t, []row{
		{"with the argument", attaching(`"v"`, "true"), shared, "pass", ""},
		{"without it", attaching(`"v"`, "false"), shared, "fail multi-attach-conflict:1", "multiattach = true"},
		{"the argument, later", attaching(`"v"`, `LATER == ""`), shared, "incomplete multi-attach-conflict?", "multiattach of"},
		{"a new volume", attaching(newVolume, "false"), withServer, "pass", ""},
		{"whose type may be shared", attaching(newVolume, "false"), hiddenType, "incomplete multi-attach-conflict?", "allows multiattach"},
		{"which does not matter with the argument", attaching(newVolume, "true"), hiddenType, "pass", ""},
	})
}
