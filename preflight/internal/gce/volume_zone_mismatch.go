package gce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = Rule{Kind: rule.VolumeZoneMismatch, Run: checkZones, Doc: `
A zonal disk attaches only in its zone, and a regional one only in its two
replica zones. A resource without a zone takes the provider's.

google_compute_attached_disk keeps only the name of a zonal disk, and looks for
it beside the instance. If another disk of that name is there, it is attached
instead, which gives a note.`}

func checkZones(pass *rule.Pass, asked *demand) {
	for _, a := range asked.attachments.Get(pass) {
		if a.makes() {
			continue
		}
		at, placed := a.at.Get(pass, a.Instance)
		if !placed {
			continue
		}
		if a.meant != (link{}) && a.disk.Doubt() == nil {
			pass.Refuse(a.Instance, rule.Refusal{
				Severity: report.SeverityNote,
				Summary:  "another disk than the one named will be attached",
				Evidence: fmt.Sprintf("The provider keeps only the name of %s, and so finds %s.", a.meant.path(), at.path()),
			})
		}
		served := rule.Known([]string{at.location})
		if !at.zonal() {
			served = rule.Then(a.disk, func(regional *disk) rule.Fact[[]string] { return regional.replicaZones })
		}
		compareZones(pass, a, at, served)
	}
}

func compareZones(pass *rule.Pass, a *attachment, at link, served rule.Fact[[]string]) {
	diskZones, diskKnown := served.Get(pass, a.Instance)
	zones, machineKnown := a.to.zones.Get(pass, a.Instance)
	outside := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return slices.Contains(diskZones, zone) })
	if !diskKnown || !machineKnown || len(outside) == 0 {
		return
	}
	refusal := rule.Refusal{
		Summary: "a disk is attached outside its zone",
		Evidence: fmt.Sprintf("%s is in %s, and %s in %s.",
			at, strings.Join(diskZones, " and "), a.to.link, strings.Join(zones, ", ")),
		Fix:      "Give both the same zone. Changing the zone of a disk that exists destroys it.",
		Inherent: true,
	}
	if len(outside) < len(zones) {
		refusal.Severity = report.SeverityRisk
		refusal.Summary = "a group may place members in a zone that its disk is not in"
		refusal.Fix = "Limit distribution_policy_zones to the disk's zones."
	}
	pass.Refuse(a.Instance, refusal)
}
