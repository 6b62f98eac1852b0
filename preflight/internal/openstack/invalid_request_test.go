package openstack_test

import (
	"fmt"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/ruletest"
)

func TestBootOrder(t *testing.T) {
	devices := func(indexes ...string) ruletest.Input {
		blocks := ""
		for _, index := range indexes {
			blocks += fmt.Sprintf(`
				block_device {
					source_type      = "blank"
					destination_type = "volume"
					volume_size      = 1
					boot_index       = %s
				}`, index)
		}
		return hcl(server("node", "debian", blocks))
	}
	const fails = "fail invalid-request:1"
	run(t, []row{
		{"in any order", devices("1", "0", "-1", "-1"), nil, "pass", ""},
		{"left out once", devices("null", "-1"), nil, "pass", ""},
		{"left out twice", devices("null", "null"), nil, fails, "repeat or skip"},
		{"a number skipped", devices("0", "2"), nil, fails, "repeat or skip"},
		{"no first", devices("1"), nil, fails, "none to boot from"},
		{"data disks only", devices("-1"), nil, fails, "none to boot from"},
	})
}

func TestZonesOfAVolumeType(t *testing.T) {
	volume := creates("blockstorage_volume_v3.v", 1, `{"size": 1, "volume_type": "plain", "availability_zone": "nova"}`)
	limitedTo := func(zones string) func(*cloud.OpenStack) {
		return func(o *cloud.OpenStack) {
			o.VolumeTypes.Data[0].ExtraSpecs = map[string]string{"RESKEY:availability_zones": zones}
		}
	}
	run(t, []row{
		{"any zone", volume, nil, "pass", ""},
		{"among them", volume, limitedTo("east, nova"), "pass", ""},
		{"not among them", volume, limitedTo("east,west"), "fail invalid-request:1", "limited to east, west"},
	})
}
