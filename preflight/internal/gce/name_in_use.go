package gce

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var nameInUse = model.Rule{Name: model.NameInUse, Doc: `
Disks and instances each need a name of their own in their zone, and the boot
disk that an instance makes takes the instance's name. A data disk of that name
is taken as the boot disk, and then cannot be attached again. If nothing else
attaches it, the instance may boot from it instead of its image: a risk.

A template with a fixed disk_name serves only one member in each zone.`}

// A naming is the claims on one name.
type naming struct {
	model.Limit
	// boots is the new instance whose boot disk takes the name, if any.
	boots *machine
}

func (e *estate) checkNames() {
	var names ledger[link, naming]
	for _, d := range e.newDisks {
		names.at(d.link).Claims.Take(d.maker, 1)
	}
	for _, m := range e.machines {
		switch {
		case m.old:
		case m.Is(groupTypes...):
			e.checkFixedNames(m)
		case m.Action.Creates():
			names.at(m.link).Claims.Take(m.Instance, 1)
			if slices.ContainsFunc(m.slots, func(s slot) bool { return s.boot && s.makes() && s.name == "" && !s.regional }) {
				names.at(link{m.link.place, "disks", m.link.name}).boots = m
			}
		}
	}
	attached := map[link]bool{}
	for _, a := range e.attachments {
		if a.disk != nil {
			attached[a.disk.link] = true
		}
	}
	taken := map[link]bool{}
	for _, l := range names.keys {
		// An instance that exists has its boot disk too: one finding says both.
		if n := names.at(l); l.named() && (n.boots == nil || !taken[n.boots.link]) {
			taken[l] = e.checkName(l, n, attached[l])
		}
	}
}

// checkName reports whether the name is, or may be, taken.
func (e *estate) checkName(l link, n *naming, attached bool) bool {
	if n.boots != nil {
		n.Claims.Take(n.boots.Instance, 1)
	}
	takers := n.Claims.Takers()
	var existing *cloud.GCEDisk
	if l.collection == "instances" {
		found := lookUp(e, takers[0], l.path(), onInstances)
		if e.check.Readable(found, model.NameInUse, "instances in "+l.place.path(), "compute.instances.get", takers...); found.Data != nil {
			occupy(&n.Limit, destroyer(e.oldMachines[l]))
		}
	} else {
		found := lookUp(e, takers[0], l.path(), onDisks)
		if e.check.Readable(found, model.NameInUse, "disks in "+l.place.path(), "compute.disks.get", takers...); found.Data != nil {
			existing = found.Data
			occupy(&n.Limit, e.diskDestroyer(l, existing))
		}
	}
	if n.Used+int64(len(takers)) <= 1 {
		return false
	}
	if n.Used > 0 && len(takers) == 1 && takers[0].StateInDoubt() {
		e.check.Unchecked(model.NameInUse, "what "+takers[0].Address.Resource().String()+" makes exists, but may be this configuration's own",
			model.StateCure, takers...)
		return true
	}
	// The claims are judged apart, so that many instances that fail alike merge.
	scratch := model.Check{Apply: e.check.Apply}
	n.Rule, n.Max, n.Error = model.NameInUse, 1, "alreadyExists"
	finding, _ := scratch.Limit(n.Limit)
	if finding == nil {
		return false
	}
	explainName(finding, l, n)
	if n.boots != nil {
		explainBootName(finding, l, attached || existing != nil && len(existing.Users) > 0 && e.heldOn(l, existing))
		n.boots.adopts = true
	}
	e.check.Merge(finding)
	return true
}

func explainName(finding *model.Finding, l link, n *naming) {
	finding.Summary = "the name of a new " + l.collection[:len(l.collection)-1] + " is taken"
	switch {
	case finding.Cause == model.Order:
		finding.Evidence = []string{fmt.Sprintf("%s in %s may still exist when its successor is made.", l, l.location)}
		finding.Fix = "Give the new one another name, or have the old one destroyed first."
	case len(n.Claims.Takers()) == 1:
		finding.Cause, finding.Evidence = model.Mistake, []string{fmt.Sprintf("%s already exists in %s.", l, l.location)}
		finding.Fix = "Choose another name, or import the one that exists."
	default:
		finding.Cause, finding.Evidence = model.Mistake, []string{fmt.Sprintf("The plan makes %s in %s more than once.", l, l.location)}
		finding.Fix = "Give each its own name."
	}
}

func explainBootName(finding *model.Finding, l link, held bool) {
	finding.Summary, finding.Error = "a disk has the name that an instance gives its boot disk", inUseError
	finding.Evidence = []string{fmt.Sprintf("%s in %s would be taken as the boot disk, and is attached elsewhere too.", l, l.location)}
	finding.Fix = "Give the instance another name, or make its boot disk a resource of its own. Renaming a disk that exists destroys it."
	if !held {
		finding.Severity, finding.Error = report.SeverityRisk, "alreadyExists"
		finding.Evidence = []string{fmt.Sprintf("Either one of the two is refused, or the instance boots from %s in %s instead of its image.", l, l.location)}
	}
}

// heldOn reports whether a disk keeps a user through the apply.
func (e *estate) heldOn(l link, d *cloud.GCEDisk) bool {
	return slices.ContainsFunc(d.Users, func(user cloud.GCEDiskUser) bool {
		return e.holdOf(pair{l, parseLink(user.Instance, "instances", l.place)}).leaves == nil
	})
}

func destroyer(owner *model.Instance) *model.Instance {
	if owner != nil && destroys(owner) {
		return owner
	}
	return nil
}

// diskDestroyer returns the resource that deletes a disk, as its own or as its boot disk.
func (e *estate) diskDestroyer(l link, d *cloud.GCEDisk) *model.Instance {
	for _, user := range d.Users {
		owner := destroyer(e.oldMachines[parseLink(user.Instance, "instances", l.place)])
		if owner != nil && slices.ContainsFunc(instanceSpec(owner, owner.Before).slots, func(s slot) bool {
			return s.autoDelete && parseLink(s.source.Text(), "disks", l.place) == l
		}) {
			return owner
		}
	}
	return destroyer(e.diskOwners[l])
}

func (e *estate) checkFixedNames(m *machine) {
	members := m.count
	if m.Action == plan.Update {
		had, _ := m.Before.Get("target_size").Int()
		members += had
	}
	for _, s := range m.slots {
		if s.makes() && s.name != "" && len(m.zones) > 0 && members > int64(len(m.zones)) {
			e.check.Refuse(m.Instance, model.Refusal{
				Rule: model.NameInUse, Summary: "the members of a group all make a disk of one name", Fix: "Remove disk_name from the template.",
				Evidence: fmt.Sprintf("%d members in %s would each make disk %q.", members, model.Count(len(m.zones), "zone"), s.name),
			})
		}
	}
}
