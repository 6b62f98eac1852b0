package openstack

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/tffit/tffit/cloud"
)

func TestVolumeImage(t *testing.T) {
	for name, c := range map[string]struct {
		reply string
		want  cloud.Section[*cloud.Image]
	}{
		"blank volume": {`{}`, cloud.Known[*cloud.Image](nil)},
		"made from an image": {
			`{"volume_image_metadata": {"image_id": "i-1", "image_name": "debian", "disk_format": "qcow2", "size": "1024",
				"min_disk": "5", "min_ram": "512", "hw_architecture": "aarch64", "trait:CUSTOM_GPU": "required",
				"admin_password": "hunter2", "os_hash_value": "abc", "checksum": null}}`,
			cloud.Known(&cloud.Image{
				ID: "i-1", Name: "debian", Status: "active", DiskFormat: "qcow2", MinDiskGB: 5, MinRAMMB: 512,
				Properties: map[string]string{"hw_architecture": "aarch64", "trait:CUSTOM_GPU": "required"},
			}),
		},
		"only a property was set": {
			`{"volume_image_metadata": {"hw_cpu_policy": "dedicated"}}`,
			cloud.Known(&cloud.Image{Status: "active", Properties: map[string]string{"hw_cpu_policy": "dedicated"}}),
		},
		"not a number": {
			`{"volume_image_metadata": {"min_ram": "lots"}}`,
			cloud.Section[*cloud.Image]{
				Status: cloud.Failed,
				Reason: "the volume's image metadata has a min_disk or min_ram that is not a number",
			},
		},
	} {
		var listed volume
		if err := json.Unmarshal([]byte(c.reply), &listed); err != nil {
			t.Fatal(err)
		}
		got := listed.convert().Image
		if !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v (%+v), want %+v (%+v)", name, got, got.Data, c.want, c.want.Data)
		}
	}
}
