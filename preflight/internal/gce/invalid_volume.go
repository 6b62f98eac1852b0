package gce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

var invalidVolume = Rule{Kind: rule.InvalidVolume, Run: checkDiskOptions, Doc: `
The rule finds a shared access_mode on a Persistent Disk, multi_writer on
hyperdisk-balanced, a regional disk without two replica zones in its region,
force_attach on a zonal disk, and a Persistent Disk on an N4 instance. On C4,
C4A, C4D and N4D that last is a risk, because it is not confirmed.`}

// hyperdiskOnly has the series that take no Persistent Disk, and how sure that is.
var hyperdiskOnly = map[string]report.Severity{
	"n4":  report.SeverityFail,
	"n4d": report.SeverityRisk,
	"c4":  report.SeverityRisk,
	"c4a": report.SeverityRisk,
	"c4d": report.SeverityRisk,
}

func checkDiskOptions(pass *rule.Pass, asked *demand) {
	for _, made := range asked.newDisks.Get(pass) {
		summary := mistakeIn(rule.About(pass, made.maker), made)
		if summary != "" {
			pass.Refuse(made.maker, rule.Refusal{Summary: summary, Inherent: true})
		}
	}
	for _, b := range asked.bays.Get(pass) {
		for _, a := range b.wanted {
			checkForce(pass, a)
		}
		checkSeries(pass, asked, b)
	}
}

// mistakeIn returns "" if the arguments of a new disk suit each other.
func mistakeIn(r rule.Reader, made *disk) string {
	diskType, _ := made.diskType.Get(r)
	if isPersistentDisk(diskType) {
		accessMode, _ := made.accessMode.Get(r)
		if strings.HasSuffix(accessMode, "_MANY") {
			return "access_mode is valid only for a Hyperdisk, not for " + diskType
		}
	}
	if diskType == "hyperdisk-balanced" {
		multiWriter, _ := made.multiWriter.Get(r)
		if multiWriter {
			return "a Hyperdisk is shared through access_mode, not multi_writer"
		}
	}
	zones, _ := made.replicaZones.Get(r)
	elsewhere := func(zone string) bool { return place{made.project, zone}.region() != made.place }
	if len(zones) > 0 && (len(zones) != 2 || zones[0] == zones[1] || slices.ContainsFunc(zones, elsewhere)) {
		return "a regional disk needs two replica zones in " + made.location
	}
	return ""
}

func checkForce(pass *rule.Pass, a *attachment) {
	forced, _ := a.force.Get(pass, a.Instance)
	if !forced {
		return
	}
	at, _ := a.at.Get(pass, a.Instance)
	if at.zonal() {
		pass.Refuse(a.Instance, rule.Refusal{Summary: "force_attach is valid only for a regional disk", Inherent: true})
	}
}

// checkSeries holds a machine's new disks against its type, and on a resize those that stay.
func checkSeries(pass *rule.Pass, asked *demand, b *bay) {
	machineType, _ := b.machineType.Get(pass, b.Instance)
	severity := hyperdiskOnly[series(machineType)]
	if severity == "" {
		return
	}
	checkType := func(user *apply.Instance, fact rule.Fact[string]) {
		diskType, _ := fact.Get(pass, user)
		if isPersistentDisk(diskType) {
			pass.Refuse(user, rule.Refusal{
				Severity: severity,
				Summary:  fmt.Sprintf("%s cannot attach %s", machineType, diskType),
				Fix:      "Use a Hyperdisk type, or another machine series.",
				Inherent: true,
			})
		}
	}
	checkDisk := func(user *apply.Instance, fact rule.Fact[*disk]) {
		attached, _ := fact.Get(pass, user)
		if attached != nil {
			checkType(user, attached.diskType)
		}
	}
	for _, a := range b.wanted {
		if a.makes() {
			checkType(a.Instance, a.diskType)
		}
		checkDisk(a.Instance, a.disk)
	}
	if !b.resized {
		return
	}
	present, _ := b.present.Get(pass, b.Instance)
	for _, kept := range present {
		if !kept.Scratch && asked.leaverOf(b, kept) == nil {
			checkDisk(b.Instance, asked.diskAt(b.Instance, parseLink(kept.Source, disks, b.link.place)))
		}
	}
}
