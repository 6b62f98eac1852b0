package openstack_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud/openstack"
)

func readConf(t *testing.T, content string) (map[string]string, error) {
	path := filepath.Join(t.TempDir(), "nova.conf")
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return openstack.ReadNovaConf(path)
}

func TestNovaConfYieldsOnlySchedulingKeys(t *testing.T) {
	got, err := readConf(t, `
[DEFAULT]
transport_url = rabbit://nova:hunter2@broker/
allow_resize_to_same_host = Yes
default_schedule_zone = %(transport_url)s
cpu_allocation_ratio =
# ram_allocation_ratio = 9
[database]
connection = mysql://nova:hunter2@db/nova
[Filter_Scheduler]
enabled_filters = ComputeFilter,
    NUMATopologyFilter
ram_weight_multiplier = 1.0
[cinder]
password = hunter2
cross_az_attach = "False"
[filter_scheduler]
ram_weight_multiplier = -1.0
`)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "settings", got, map[string]string{
		"DEFAULT.allow_resize_to_same_host":      "true",
		"DEFAULT.default_schedule_zone":          "%(transport_url)s",
		"filter_scheduler.enabled_filters":       "ComputeFilter, NUMATopologyFilter",
		"filter_scheduler.ram_weight_multiplier": "-1.0",
		"cinder.cross_az_attach":                 "false",
	})
}

func TestAnEmptyNovaConfIsStillOne(t *testing.T) {
	if got, err := readConf(t, ""); got == nil || err != nil {
		t.Errorf("got %v, %v, want an empty map", got, err)
	}
}

func TestNovaConfErrorsQuoteNothing(t *testing.T) {
	for content, want := range map[string]string{
		"[cinder]\ncross_az_attach = hunter2":              "[cinder] cross_az_attach must be true or false",
		"[scheduler]\nmax_attempts = 1.5":                  "[scheduler] max_attempts must be a whole number",
		"[filter_scheduler]\nram_weight_multiplier = high": "ram_weight_multiplier must be a number",
		"[database]\nhunter2":                              "not an INI file",
	} {
		if _, err := readConf(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
	if _, err := openstack.ReadNovaConf(filepath.Join(t.TempDir(), "missing")); err == nil {
		t.Error("a missing file was read")
	}
}
