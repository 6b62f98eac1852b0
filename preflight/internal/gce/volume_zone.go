package gce

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = model.Rule{Name: model.VolumeZoneMismatch, Doc: `
A zonal disk attaches only in its zone, and a regional one only in its two
replica zones. A resource without a zone takes the provider's.

google_compute_attached_disk keeps only the name of a zonal disk, and looks for
it beside the instance. If another disk of that name is there, it is attached
instead, which gives a note.`}

// reachable reports whether a disk can be attached in all of these zones.
func (e *estate) reachable(a *attachment, d *disk, zones []string) bool {
	serves := d.ReplicaZones
	if d.zonal() {
		serves = []string{d.location}
	} else if len(serves) == 0 {
		e.check.Unknown(model.VolumeZoneMismatch, cmp.Or(d.maker, a.Instance), "the disk's replica_zones")
		return true
	}
	outside := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return slices.Contains(serves, zone) })
	if len(outside) == 0 {
		return true
	}
	refusal := zoneRefusal(d.link, serves, a.to, zones)
	if len(outside) < len(zones) {
		refusal.Severity, refusal.Summary = report.SeverityRisk, "a group may place members in a zone that its disk is not in"
		refusal.Fix = "Limit distribution_policy_zones to the disk's zones."
	}
	e.check.Refuse(a.Instance, refusal)
	return len(outside) < len(zones)
}

func zoneRefusal(d link, serves []string, user link, zones []string) model.Refusal {
	return model.Refusal{
		Rule: model.VolumeZoneMismatch, Summary: "a disk is attached outside its zone",
		Evidence: fmt.Sprintf("%s is in %s, and %s in %s.", d, strings.Join(serves, " and "), user, strings.Join(zones, ", ")),
		Fix:      "Give both the same zone. Changing the zone of a disk that exists destroys it.",
	}
}

// namesake returns the disk that an attach resource takes when it names one
// elsewhere, or the zero link if it takes none.
func (e *estate) namesake(a *attachment, meant link) link {
	local := link{a.to.place, "disks", meant.name}
	d, told := e.diskAt(a.Instance, local)
	switch {
	case d != nil:
		e.check.Refuse(a.Instance, model.Refusal{
			Rule: model.VolumeZoneMismatch, Severity: report.SeverityNote, Summary: "another disk than the one named will be attached",
			Evidence: fmt.Sprintf("The provider keeps only the name of %s, and so finds %s.", meant.path(), local.path()),
		})
		return local
	case !told:
	case meant.location == local.location:
		e.missing(a.Instance, "a disk", fmt.Sprintf("The provider looks for %s in the instance's project, %s.", meant, local.project))
	default:
		e.check.Refuse(a.Instance, zoneRefusal(meant, []string{meant.location}, a.to, []string{a.to.location}))
	}
	return link{}
}
