package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/quota"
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
		case len(wanted[v]) > 1:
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
	limit := quota.Limit{Max: 1, Used: int64(len(present))}
	var about []*model.Instance
	for _, a := range wanted {
		limit.Claims, about = append(limit.Claims, quota.Claim{Step: a.instance.Take, Amount: 1}), append(about, a.instance)
	}
	for _, h := range present {
		if h.leaves != nil {
			limit.Claims = append(limit.Claims, quota.Claim{Step: h.leaves.Free, Amount: -1})
		}
	}
	result := quota.Judge(t.check.Graph, limit)
	if result.Outcome == quota.Fits {
		return
	}
	if len(wanted) == 1 && about[0].StateInDoubt() {
		t.check.Unchecked(model.VolumeNotAvailable, v.label+" is in use, but maybe by this configuration's own attachment", model.StateCure, about...)
		return
	}
	finding := &model.Finding{About: about, Finding: report.Finding{
		Rule: model.MultiAttachConflict, Severity: report.SeverityFail, Failing: result.Failing, FailingMax: result.FailingMax,
		Error: "Invalid volume: volume is already attached to instances",
	}}
	t.explainConflict(finding, v, present, result)
	t.check.Merge(finding)
}

func (t *target) explainConflict(finding *model.Finding, v *volume, present []holder, result quota.Result) {
	foreign := slices.IndexFunc(present, func(h holder) bool { return !h.managed && h.leaves == nil })
	switch {
	case foreign >= 0:
		name := "something outside Nova or this project"
		if id := present[foreign].serverID; t.serversByID[id] != nil {
			name = fmt.Sprintf("server %q", t.serversByID[id].Name)
		} else if id != "" {
			name = "server " + id
		}
		finding.Rule, finding.Summary = model.VolumeNotAvailable, "a volume is held by a server outside this configuration"
		finding.Evidence = []string{fmt.Sprintf("%s is attached to %s.", v.label, name)}
		finding.Fix = "Detach it there first, or import the attachment if it is the one meant."
	case result.End > 1:
		finding.Cause, finding.Summary = model.Shortage, "a volume that allows one holder is attached several times"
		finding.Evidence = []string{fmt.Sprintf("%s, of type %s, would have %d attachments.", v.label, cmp.Or(v.kind.Name, "unknown"), result.End)}
		finding.Fix = `Give each server its own volume, or use a type with multiattach="<is> True".`
	case result.Outcome == quota.Over:
		finding.Cause, finding.Summary = model.Order, "a volume is attached to its new server before it leaves the old one"
		finding.Evidence = []string{fmt.Sprintf("%s allows one holder, and create_before_destroy keeps the old attachment until the new one exists.", v.label)}
		finding.Fix = "Remove create_before_destroy from the attachment, and from what depends on it."
	default:
		finding.Severity, finding.Cause = report.SeverityRisk, model.Order
		finding.Summary = "a volume may be attached to its new server before it leaves the old one"
		finding.Evidence = []string{fmt.Sprintf("Nothing orders the detach of %s before its new attachment, and a detach is the slower.", v.label)}
	}
}
