package openstack

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = model.Rule{Name: model.VolumeZoneMismatch, Doc: `
Where nova.conf sets [cinder] cross_az_attach = false, a server attaches only
volumes of its own zone. No API shows that setting: without --nova-conf, zones
that differ pass, and the report lists the assumption.`}

func (t *target) checkVolumeZones() {
	for _, a := range t.attachments {
		serverZone := ""
		if existing := t.serversByID[a.serverID]; existing != nil {
			serverZone = existing.Zone
		} else if a.server != nil {
			serverZone = a.server.zone
		}
		volumeZone := a.volume.zone
		switch {
		case a.instance.Is(outsideAttachType...), serverZone == volumeZone && serverZone != "":
		case t.settings.crossZoneAttach():
			if serverZone != "" && volumeZone != "" {
				t.assumeDefault("cross_az_attach is true")
			}
		case a.volume.maker != nil && a.volume.maker.After.Get("availability_zone").Pending():
			// It follows its server, or was reported as unknown.
		case volumeZone == "":
			t.checkDefaultZone(a, serverZone)
		default:
			t.checkZone(a, serverZone, volumeZone)
		}
	}
}

func (t *target) checkDefaultZone(a *attachment, serverZone string) {
	if len(t.VolumeZones.Data) == 1 {
		t.checkZone(a, serverZone, t.VolumeZones.Data[0])
		return
	}
	t.check.Unchecked(model.VolumeZoneMismatch, "this cloud forbids attaching across zones, and Cinder's default zone is not known",
		"set availability_zone on the volume", a.instance)
}

func (t *target) checkZone(a *attachment, serverZone, volumeZone string) {
	if serverZone == "" && a.server == nil {
		t.check.Unknown(model.VolumeZoneMismatch, a.instance, "the zone of the server")
		return
	}
	if serverZone == "" && !t.readable(t.ComputeZones, model.VolumeZoneMismatch, "the compute zones", a.instance) {
		return
	}
	if serverZone == "" && len(t.ComputeZones.Data) == 1 {
		serverZone = t.ComputeZones.Data[0]
	}
	refusal := model.Refusal{
		Rule: model.VolumeZoneMismatch, Summary: fmt.Sprintf("a server in zone %s attaches a volume in zone %s", serverZone, volumeZone),
		Evidence: fmt.Sprintf("%s is in %s, and this cloud has cross_az_attach = false.", a.volume.label, volumeZone),
		Error:    "Instance and volume are not in the same availability_zone", Fix: "Give both the same availability_zone.",
	}
	if serverZone == "" {
		refusal.Severity = report.SeverityRisk
		refusal.Summary = fmt.Sprintf("a server that may land in any zone attaches a volume in zone %s", volumeZone)
	}
	if serverZone != volumeZone {
		t.check.Refuse(a.instance, refusal)
	}
}
