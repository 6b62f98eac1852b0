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
		`{"admin_pass": "hunter2"}`:                        "not an INI file",
		`[{"admin_pass": "hunter2"}]`:                      "not an INI file",
		"# clouds.yaml\nclouds:\n  password: hunter2":      "not an INI file",
		strings.Repeat("#", 5<<20):                         "larger than 4 MiB",
	} {
		if _, err := readConf(t, content); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("got %v, want %q and no secret", err, want)
		}
	}
	if _, err := openstack.ReadNovaConf(filepath.Join(t.TempDir(), "missing")); err == nil {
		t.Error("a missing file was read")
	}
}

// Each of these values is also what oslo.config 9.0 gives with Nova's options.
func TestNovaConfExpandsReferences(t *testing.T) {
	const zone = "DEFAULT.default_schedule_zone"
	for _, c := range []struct{ content, key, want string }{
		{"[DEFAULT]\ndefault_availability_zone = az1\ndefault_schedule_zone = $default_availability_zone", zone, "az1"},
		{"[DEFAULT]\ndefault_schedule_zone = ${default_availability_zone}-b", zone, "nova-b"},
		{"[DEFAULT]\ndefault_schedule_zone = a$$host \\$host 5$ ${1} ${host", zone, "a$host $host 5$ ${1} ${host"},
		{"[DEFAULT]\ndefault_availability_zone = a$$b\ndefault_schedule_zone = $default_availability_zone", zone, "a$b"},
		{"[DEFAULT]\nhost = c1\n[filter_scheduler]\nisolated_hosts = $host,c2", "filter_scheduler.isolated_hosts", "c1,c2"},
		{"[DEFAULT]\ndebug = off\n[cinder]\ncross_az_attach = $debug", "cinder.cross_az_attach", "false"},
		{"[scheduler]\nworkers = 7\nmax_attempts = $workers", "scheduler.max_attempts", "7"},
		{
			"[conductor]\nworkers = $osapi_compute_workers\n[DEFAULT]\nosapi_compute_workers = 4\n" +
				"[scheduler]\nmax_attempts = ${conductor.workers}",
			"scheduler.max_attempts", "4",
		},
		// The group's own option hides one in [DEFAULT], even if it only has its default.
		{
			"[DEFAULT]\nram_weight_multiplier = 5\n[filter_scheduler]\ncpu_weight_multiplier = -$ram_weight_multiplier",
			"filter_scheduler.cpu_weight_multiplier", "-1.0",
		},
		// A reference in an option that is not kept is nobody's business.
		{"[DEFAULT]\ndefault_schedule_zone = a\n[cinder]\npassword = hunter$two", zone, "a"},
	} {
		got, err := readConf(t, c.content)
		if err != nil || got[c.key] != c.want {
			t.Errorf("%q: got %q, %v, want %q", c.content, got[c.key], err, c.want)
		}
	}
}

func TestNovaConfRefusesWhatItCannotExpand(t *testing.T) {
	const secrets = "\n[cinder]\npassword = hunter2\n[neutron]\npassword = a$hunter2\n[DEFAULT]\nhost = ${cinder.password}"
	for content, want := range map[string]string{
		"[cinder]\ncross_az_attach = $debug": "[cinder] cross_az_attach refers to $debug, which rests on an option that " +
			"this file does not set; write its value out",
		"[DEFAULT]\ncpu_allocation_ratio = $initial_cpu_allocation_ratio":            "does not set",
		"[DEFAULT]\ndefault_schedule_zone = $default_schedule_zone":                  "circle",
		"[scheduler]\nmax_attempts = $workers\nworkers = $max_attempts$max_attempts": "circle",
		"[filter_scheduler]\nisolated_hosts = a\nisolated_images = $isolated_hosts":  "a list",
		"[DEFAULT]\nworkers = 1\n[scheduler]\nworkers = 2\nmax_attempts = $workers":  "set both",
		"[DEFAULT]\ndefault_schedule_zone = ${cinder.password}":                      "may be secret",
		"[filter_scheduler]\nisolated_hosts = $host":                                 "may be secret",
		"[scheduler]\nmax_attempts = ${cinder.password}":                             "must be a whole number",
		"[scheduler]\nmax_attempts = ${neutron.password}":                            "does not set",
	} {
		_, err := readConf(t, content+secrets)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q and no secret", content, err, want)
		}
	}
}
