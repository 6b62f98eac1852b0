package aws

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = model.Rule{Name: model.VolumeZoneMismatch, Doc: `
A volume attaches only to an instance in its own zone. A new instance's zone
comes from its subnet, its network interface, its availability_zone or its
launch template. Where AWS chooses the zone and the volume does not follow that
choice, it is a risk.`}

func (t *target) checkZones() {
	for _, a := range t.attachments {
		if a.volume == nil || a.machine == nil {
			continue
		}
		here, there := a.machine.zone, a.volume.zone
		refusal := model.Refusal{
			Rule: model.VolumeZoneMismatch, Error: "InvalidVolume.ZoneMismatch",
			Fix: "Take the volume's availability_zone from the instance, or put the instance in a subnet of the volume's zone.",
		}
		if a.volume.existing != nil {
			refusal.Fix = "Use an instance in a subnet of the volume's zone. A volume moves only through a snapshot."
		}
		overlap := slices.ContainsFunc(here.names, func(name string) bool { return slices.Contains(there.names, name) })
		switch {
		case here.name() != "" && here.name() == there.name(), here.reported, there.reported:
		case there.origin != nil && (there.origin == here.origin || there.origin == any(a.machine.maker)):
		case len(here.names) > 0 && len(there.names) > 0 && !overlap:
			refusal.Summary = fmt.Sprintf("an instance in zone %s attaches a volume in zone %s", model.List(here.names), model.List(there.names))
			refusal.Evidence = fmt.Sprintf("%s is in %s, and %s in %s.", a.machine.label, model.List(here.names), a.volume.label, model.List(there.names))
			t.check.Refuse(a.instance, refusal)
		case here.open && (there.open || len(there.names) > 0), there.open && len(here.names) > 0:
			refusal.Severity, refusal.Summary = report.SeverityRisk, "an instance and its volume may land in different zones"
			refusal.Evidence = fmt.Sprintf("AWS chooses a zone, and nothing ties that of %s to that of %s.", a.machine.label, a.volume.label)
			t.check.Refuse(a.instance, refusal)
		default:
			t.check.Unknown(model.VolumeZoneMismatch, a.instance, "the zone of the instance or the volume")
		}
	}
}
