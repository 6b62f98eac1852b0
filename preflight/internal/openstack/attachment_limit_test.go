package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestDiskCounts(t *testing.T) {
	twoDisks := all(withVolume("available"), func(o *cloud.OpenStack) { o.Servers.Data[0].Volumes = map[string]bool{"other": false} })
	const setting = "compute.max_disk_devices_to_attach"
	run(t, []row{
		{"no limit", attach, twoDisks, "pass", ""},
		{"the last disk", attach, all(twoDisks, withSetting(setting, "3")), "pass", ""},
		{"one too many", attach, all(twoDisks, withSetting(setting, "2")), "fail attachment-limit:1", ""},
	})
}
