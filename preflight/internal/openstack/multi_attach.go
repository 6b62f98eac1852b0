package openstack

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var multiAttachConflict = model.Rule{Name: model.MultiAttachConflict, Doc: `
An ordinary volume has one holder at a time. The rule finds a configuration that
attaches it twice, or moves it with create_before_destroy. If one resource lets
go of it and an unrelated one takes it, nothing orders the two: that is a risk.

A volume of a type with multiattach="<is> True" may have many holders, but every
attachment of it, even the first, needs multiattach = true.`}

func (t *target) checkAttachments() {
	var volumes []*volume
	wanted := map[*volume][]*attachment{}
	for _, a := range t.attachments {
		if !t.usable(a) {
			continue
		}
		if wanted[a.volume] == nil {
			volumes = append(volumes, a.volume)
		}
		wanted[a.volume] = append(wanted[a.volume], a)
	}
	var holders map[string][]holder
	for _, v := range volumes {
		var present []holder
		if v.existing != nil {
			if holders == nil {
				holders = t.holders()
			}
			present = holders[v.existing.ID]
		}
		switch shared, known := v.multiattach(); {
		case shared:
			t.checkShared(v, wanted[v], present)
		case known:
			t.checkExclusive(v, wanted[v], present)
		case len(wanted[v]) > 1 || !wanted[v][0].multiattach:
			// If it is shared, even one attachment fails without the argument.
			t.check.Unchecked(model.MultiAttachConflict, "whether the volume's type allows multiattach could not be read",
				operatorCure, wanted[v][0].instance)
		}
	}
}

func (v *volume) multiattach() (shared, known bool) {
	switch {
	case v.existing != nil:
		return v.existing.Multiattach, true
	case v.maker.After.Get("multiattach").True():
		return true, true
	case v.kind == nil:
		return false, false
	}
	return v.kind.ExtraSpecs["multiattach"] == "<is> True", !v.kind.SpecsHidden
}

func (t *target) checkShared(v *volume, wanted []*attachment, present []holder) {
	var booting []*model.Instance
	for _, a := range wanted {
		twice := a.serverID != "" && slices.ContainsFunc(present, func(h holder) bool { return h.serverID == a.serverID && h.leaves == nil })
		switch {
		case a.undecided:
			t.check.Unknown(model.MultiAttachConflict, a.instance, "multiattach")
		case !a.multiattach:
			refusal := model.Refusal{
				Rule: model.MultiAttachConflict, Summary: "a multiattach volume is attached without multiattach = true",
				Evidence: v.label + " is a multiattach volume, so even its first attachment needs the argument.",
				Error:    "Multiattach volumes are only supported starting with compute API version 2.60.",
			}
			if a.instance.Is(attachType) {
				refusal.Remedy = setArgument(a.instance, "multiattach")
			} else {
				refusal.Fix = "Set multiattach = true in the block_device."
			}
			t.check.Refuse(a.instance, refusal)
		case twice && !a.instance.StateInDoubt():
			t.check.Refuse(a.instance, model.Refusal{
				Rule: model.VolumeNotAvailable, Summary: v.label + " is already attached to this server",
				Error: "Invalid volume: volume already attached", Fix: "Import the attachment instead of creating it.",
			})
		case a.instance.Is(serverType):
			booting = append(booting, a.instance)
		}
	}
	// Only the attach resource retries when Cinder is busy with another holder.
	if len(booting) > 1 && t.check.AtOnce(booting) > 1 {
		t.check.Report(&model.Finding{About: booting, Cause: model.Race, Finding: report.Finding{
			Rule: model.MultiAttachConflict, Severity: report.SeverityRisk, Failing: 1, FailingMax: len(booting) - 1,
			Summary:  fmt.Sprintf("%d servers race to attach %s as a block_device", len(booting), v.label),
			Evidence: []string{"Cinder refuses a volume while another attachment of it is under way, and a server's create is not retried."},
		}})
	}
}

func (t *target) checkExclusive(v *volume, wanted []*attachment, present []holder) {
	if v.existing != nil && v.existing.Status == "in-use" && len(present) == 0 {
		present = []holder{{}} // Attachments of other projects may be hidden.
	}
	if len(wanted)+len(present) <= 1 {
		return
	}
	holding := model.Holding{
		Label: v.label, Max: 1, Error: "Invalid volume: volume is already attached to instances",
		Fix: `Give each server its own volume, or use a type with multiattach="<is> True".`,
	}
	if v.kind != nil {
		holding.Type = v.kind.Name
	}
	for _, a := range wanted {
		holding.Wanted = append(holding.Wanted, model.Attacher{Instance: a.instance})
	}
	for _, h := range present {
		holding.Present = append(holding.Present, model.Holder{Name: t.holderName(h.serverID), Managed: h.managed, Leaves: h.leaves})
	}
	t.check.Holders(holding)
}

func (t *target) holderName(serverID string) string {
	switch server := t.serversByID[serverID]; {
	case server != nil:
		return fmt.Sprintf("server %q", server.Name)
	case serverID != "":
		return "server " + serverID
	}
	return "something outside Nova or this project"
}
