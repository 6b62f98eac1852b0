package aws

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = Rule{Kind: rule.VolumeZoneMismatch, Run: eachTarget(checkZones), Doc: `
A volume attaches only to an instance in its own zone. A new instance's zone
comes from its subnet, its network interface, its availability_zone or its
launch template. Where AWS chooses the zone and the volume does not follow that
choice, it is a risk.`}

func checkZones(pass *rule.Pass, t *target) {
	for _, l := range t.launches {
		if l.Is(machineTypes...) && !rule.Arg(l.Instance, "availability_zone").Unset() {
			checkSubnetZone(pass, l)
		}
	}
	for _, a := range t.attachments {
		v, volumeKnown := a.volume.Get(pass, a.instance)
		m, machineKnown := a.machine.Get(pass, a.instance)
		if volumeKnown && machineKnown {
			compareZones(pass, a, v, m)
		}
	}
}

// checkSubnetZone is for an instance that names a zone, and may have a subnet too.
func checkSubnetZone(pass *rule.Pass, l *launch) {
	switch {
	case l.zone.conflict != "":
		pass.Refuse(l.Instance, rule.Refusal{
			Summary:  fmt.Sprintf("an instance in zone %s has a subnet in zone %s", l.zone.name(), l.zone.conflict),
			Error:    "InvalidParameterValue",
			Fix:      "Leave availability_zone out: the subnet settles it.",
			Inherent: true,
		})
	case l.zone.name() != "" && l.zone.doubt != nil && !rule.Arg(l.Instance, "availability_zone").Pending():
		pass.Unchecked(l.zone.doubt, l.Instance)
	}
}

func compareZones(pass *rule.Pass, a *attachment, v *volume, m *machine) {
	here := m.zone
	there := v.zone
	refusal := rule.Refusal{
		Error: "InvalidVolume.ZoneMismatch",
		Fix:   "Take the volume's availability_zone from the instance, or put the instance in a subnet of the volume's zone.",
	}
	if v.existing != nil {
		refusal.Fix = "Use an instance in a subnet of the volume's zone. A volume moves only through a snapshot."
	}
	sameOrigin := there.origin != nil && (there.origin == here.origin || m.launch != nil && there.origin == m.launch.Instance)
	overlap := slices.ContainsFunc(here.names, func(name string) bool { return slices.Contains(there.names, name) })
	switch {
	case sameOrigin, here.name() != "" && here.name() == there.name():
	case len(here.names) > 0 && len(there.names) > 0 && !overlap:
		machineIn := words.List(here.names)
		volumeIn := words.List(there.names)
		refusal.Summary = fmt.Sprintf("an instance in zone %s attaches a volume in zone %s", machineIn, volumeIn)
		refusal.Evidence = fmt.Sprintf("%s is in %s, and %s in %s.", m.label, machineIn, v.label, volumeIn)
		refusal.Inherent = true
		pass.Refuse(a.instance, refusal)
	case here.open && (there.open || len(there.names) > 0), there.open && len(here.names) > 0:
		refusal.Severity = report.SeverityRisk
		refusal.Summary = "an instance and its volume may land in different zones"
		refusal.Evidence = fmt.Sprintf("AWS chooses a zone, and nothing ties that of %s to that of %s.", m.label, v.label)
		pass.Refuse(a.instance, refusal)
	default:
		unknown := rule.UnknownArgument{Instance: a.instance, Name: "the zone of the instance or the volume"}
		pass.Unchecked(cmp.Or[rule.Reason](here.doubt, there.doubt, unknown), a.instance)
	}
}
