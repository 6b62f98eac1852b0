package gce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var invalidVolume = model.Rule{Name: model.InvalidVolume, Doc: `
The rule finds a shared access_mode on a Persistent Disk, multi_writer on
hyperdisk-balanced, a regional disk without two replica zones in its region,
force_attach on a zonal disk, and a Persistent Disk on an N4 instance. On C4,
C4A, C4D and N4D that last is a risk, because it is not confirmed.`}

func (e *estate) checkNewDisks() {
	for _, d := range e.newDisks {
		elsewhere := func(zone string) bool { return place{d.project, zone}.region() != d.place }
		var summary string
		switch zones := d.ReplicaZones; {
		case strings.HasPrefix(d.Type, "pd-") && strings.HasSuffix(d.AccessMode, "_MANY"):
			summary = "access_mode is valid only for a Hyperdisk, not for " + d.Type
		case d.Type == "hyperdisk-balanced" && *d.MultiWriter:
			summary = "a Hyperdisk is shared through access_mode, not multi_writer"
		case len(zones) > 0 && (len(zones) != 2 || zones[0] == zones[1] || slices.ContainsFunc(zones, elsewhere)):
			summary = "a regional disk needs two replica zones in " + d.location
		default:
			continue
		}
		e.check.Refuse(d.maker, model.Refusal{Rule: model.InvalidVolume, Summary: summary})
	}
	for _, a := range e.attachments {
		if a.makes() {
			e.takesType(a, a.kind)
		}
	}
}

// hyperdiskOnly has the series that take no Persistent Disk, and how sure that is.
var hyperdiskOnly = map[string]report.Severity{
	"n4": report.SeverityFail, "n4d": report.SeverityRisk, "c4": report.SeverityRisk, "c4a": report.SeverityRisk, "c4d": report.SeverityRisk,
}

func (e *estate) takesType(a *attachment, diskType string) bool {
	severity := hyperdiskOnly[series(a.machineType)]
	if severity == "" || !strings.HasPrefix(diskType, "pd-") {
		return true
	}
	e.check.Refuse(a.Instance, model.Refusal{
		Rule: model.InvalidVolume, Severity: severity, Summary: fmt.Sprintf("%s cannot attach %s", a.machineType, diskType),
		Fix: "Use a Hyperdisk type, or another machine series.",
	})
	return severity != report.SeverityFail
}

// keepsDisk checks a disk that stays on an instance whose machine type changes.
func (e *estate) keepsDisk(m *machine, l link) {
	if hyperdiskOnly[series(m.machineType)] == "" {
		return
	}
	if d, _ := e.diskAt(m.Instance, l); d != nil {
		e.takesType(&attachment{Instance: m.Instance, machineType: m.machineType}, d.Type)
	}
}

// suits reports whether the disk can be attached in this way at all.
func (e *estate) suits(a *attachment) bool {
	switch d := a.disk; {
	case a.force && d.zonal():
		e.check.Refuse(a.Instance, model.Refusal{Rule: model.InvalidVolume, Summary: "force_attach is valid only for a regional disk"})
	case d.hyperdisk() && d.AccessMode == "READ_ONLY_MANY" && a.mode == readWrite:
		e.check.Refuse(a.Instance, model.Refusal{
			Rule: model.MultiAttachConflict, Summary: "a READ_ONLY_MANY disk is attached for writing",
			Evidence: d.String() + " allows no writer.", Fix: `Set mode = "READ_ONLY" on the attachment.`,
		})
	case d.AccessMode == "READ_ONLY_MANY" && a.mode == "", d.AccessMode == unknownMode && a.mode != readOnly:
		e.check.Unknown(model.MultiAttachConflict, a.Instance, "the mode, or the disk's access_mode,")
		return e.takesType(a, d.Type)
	default:
		return e.takesType(a, d.Type)
	}
	return false
}
