package main

import (
	"io"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestSettingsOfVersion1StillOpen(t *testing.T) {
	data, err := os.ReadFile("../../testdata/config/.tffit.hcl")
	if err != nil {
		t.Fatal(err)
	}
	choices, err := parseSettings(settingsFileName, data)
	if err != nil {
		t.Fatal(err)
	}
	got, command := map[string]string{}, newCheckCommand(nil)
	for _, c := range choices {
		got[c.flag] = strings.Join(c.values, " ")
		if err := c.applyTo(command); err != nil {
			t.Error(err)
		}
	}
	if diff := cmp.Diff(map[string]string{
		"os-cloud": "prod", "os-admin-cloud": "prod-reader", "nova-conf": "nova.conf", "snapshot": "cloud.json",
		"capacity": "https://cloud.example.org/capacity.json", "max-age": "24h", "timeout": "5m", "parallelism": "4",
		"format": "json", "allow-risk": "true", "allow-unchecked": "no-valid-backend stale-snapshot",
		"ignore": `no-valid-host:openstack_compute_instance_v2.worker quota-exceeded:module.db["a,b"]`,
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestSplitList(t *testing.T) {
	if diff := cmp.Diff([]string{"a", `b:c["d,\",e"]`, "f"}, splitList(" a, b:c[\"d,\\\",e\"]\nf,")); diff != "" {
		t.Error(diff)
	}
}

func TestEveryCommandsHelpHasAnExampleAndFits80Columns(t *testing.T) {
	for _, command := range newRootCommand(&terminal{stdout: io.Discard, stderr: io.Discard}).Commands() {
		var help strings.Builder
		run(t.Context(), []string{"help", command.Name()}, &terminal{stdout: &help, stderr: &help})
		if !strings.Contains(help.String(), "Examples:\n") {
			t.Errorf("%s has no example", command.Name())
		}
		for line := range strings.SplitSeq(help.String(), "\n") {
			if len(line) > 80 {
				t.Errorf("%s: %d columns: %s", command.Name(), len(line), line)
			}
		}
	}
}
