package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// noteRepeats tells someone who cannot see the hosts what the last apply found.
// It is a note, since room may have been made since.
func (t *target) noteRepeats() {
	var repeats []*server
	var last string
	for _, s := range t.servers {
		if s.scheduled && s.Action == plan.Replace && s.old != nil && s.old.Status == "ERROR" &&
			strings.Contains(s.old.Fault, "No valid host") && s.old.Flavor.Name == s.flavor.Name {
			repeats, last = append(repeats, s), max(last, cmp.Or(s.old.FaultAt, s.old.Created))
		}
	}
	if len(repeats) == 0 {
		return
	}
	var flavors, ids []string
	for _, s := range repeats {
		flavors, ids = addOnce(flavors, label(s.flavor, newRequest(s.flavor, s.image, s.volumeBacked))), append(ids, s.old.ID)
	}
	t.check.Report(&model.Finding{About: instancesOf(repeats), Finding: report.Finding{
		Rule: model.NoValidHost, Severity: report.SeverityNote,
		Summary: fmt.Sprintf("this plan repeats a request that found no host at %s", last),
		Evidence: []string{fmt.Sprintf("It replaces %s that ended in ERROR with NoValidHost. They hold quota but no host, "+
			"so destroying them makes no room: unless the cloud has changed, the same will happen again.", model.Count(len(repeats), "server"))},
		Fix: fmt.Sprintf("Send this to the cloud's operator: \"Project %s (%s) in %s needs room for %s of flavor %s. "+
			"At %s, these failed with NoValidHost: %s. Could you make room, or tell us what would fit?\"",
			t.Project, t.ProjectID, t.Region, model.Count(len(repeats), "more server"), model.List(flavors), last, model.List(ids)),
	}})
}

// Fewer copies than this at once are no burden on a storage back end.
const burst = 5

// noteBurst warns of many images being copied to volumes at once. How long one
// takes depends on the back end, which no API shows.
func (t *target) noteBurst() {
	var booting []*model.Instance
	for _, s := range t.servers {
		// A raw image is cloned rather than converted wherever the back end can.
		slow := s.image == nil || s.image.DiskFormat != "raw" || s.image.Size >= 1<<30
		if s.Action.Creates() && slow && slices.ContainsFunc(s.After.Get("block_device").Items(), func(device plan.Value) bool {
			return device.Get("source_type").Text() == "image" && device.Get("destination_type").Text() == "volume"
		}) {
			booting = append(booting, s.Instance)
		}
	}
	if len(booting) < burst || t.check.Brief {
		return
	}
	wait := t.settings.number("DEFAULT.block_device_allocate_retries", 60) * t.settings.number("DEFAULT.block_device_allocate_retries_interval", 3)
	if atOnce := t.check.AtOnce(booting); atOnce >= burst {
		t.check.Report(&model.Finding{About: booting, Finding: report.Finding{
			Rule: model.NoValidBackend, Severity: report.SeverityNote,
			Summary:  fmt.Sprintf("%d servers copy an image to a boot volume at once", atOnce),
			Evidence: []string{fmt.Sprintf("Nova waits %.0f seconds for each volume, and then fails the server for good.", wait)},
			Fix:      "If copies are slow on this cloud, apply with a lower -parallelism, or make the volumes as resources of their own.",
		}})
	}
}
