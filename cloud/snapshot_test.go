package cloud_test

import (
	"bytes"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/cloud"
)

func TestASnapshotSurvivesItsFile(t *testing.T) {
	want := &cloud.Snapshot{TakenAt: time.Date(2026, 1, 2, 3, 4, 5, 0, time.UTC), OpenStack: []*cloud.OpenStack{
		{
			Name:     "with an empty nova.conf",
			NovaConf: map[string]string{},
			Flavors:  cloud.Known([]cloud.Flavor{{Name: "small", VCPUs: 1}}),
			Servers:  cloud.Known[[]cloud.Server](nil),
			Hosts:    cloud.Section[cloud.Hosts]{Status: cloud.Denied, Reason: "placement answered 403 Forbidden"},
		},
		{Name: "with none"},
	}}
	var file bytes.Buffer
	if err := want.Encode(&file); err != nil {
		t.Fatal(err)
	}
	got, err := cloud.Decode(&file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestDecodeNamesWhatIsWrong(t *testing.T) {
	const head = `{"kind": "tffit-snapshot", "format_version": `
	for input, want := range map[string]string{
		"":                                 "cut short",
		head + `"1", "openstack": [`:       "cut short",
		"<html>":                           "not a tffit snapshot",
		`{"format_version": "1.2"}`:        "not a tffit snapshot",
		head + `"2"}`:                      "upgrade tffit",
		head + `"1", "openstack": 3}`:      "damaged",
		head + `"1", "openstack": [null]}`: "damaged",
	} {
		if _, err := cloud.Decode(strings.NewReader(input)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", input, err, want)
		}
	}
}

func TestOnlyAReadSectionIsOK(t *testing.T) {
	if !cloud.Known(0).OK() {
		t.Error("a section that was read is not OK")
	}
	for want, section := range map[string]cloud.Section[int]{
		"the snapshot does not hold it": {},
		"refused":                       {Status: cloud.Denied, Reason: "refused"},
	} {
		if section.OK() || section.Why() != want {
			t.Errorf("%+v: got %t and %q, want false and %q", section, section.OK(), section.Why(), want)
		}
	}
}
