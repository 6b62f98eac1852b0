package gce

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var notFound = model.Rule{Name: model.NotFound, Doc: `
A disk, an instance or a template is named, and neither exists nor is in the
plan. An image is looked up only when a disk takes its size from it.

It is a risk if the plan destroys the disk, or makes it without anything that
orders the two.`}

func (e *estate) missing(instance *model.Instance, what, evidence string) {
	if slices.ContainsFunc(instance.Plan.Gaps, func(gap plan.Gap) bool { return gap.Address.Type == "" || judges(gap.Address.Type) }) {
		e.check.Unchecked(model.NotFound, fmt.Sprintf("%s names %s that does not exist yet, and the plan is not complete", instance.Address.Resource(), what),
			"check a complete plan", instance)
		return
	}
	e.check.Refuse(instance, model.Refusal{
		Rule: model.NotFound, Summary: what + " that is named does not exist", Evidence: evidence, Error: "RESOURCE_NOT_FOUND",
	})
}

func (e *estate) missingDisk(a *attachment, l link) {
	for _, d := range e.newDisks {
		if d.name == l.name && d.project == l.project && d.zonal() {
			e.check.Refuse(a.Instance, zoneRefusal(d.link, []string{d.location}, a.to, []string{l.location}))
			return
		}
	}
	for _, other := range e.instances {
		if d := e.diskOf[other]; other.Action.Creates() && other.Is(diskTypes...) && (d == nil || !d.named() && d.place == l.place) {
			e.check.Unchecked(model.NotFound, fmt.Sprintf("%s does not exist, unless it is %s", l, other.Address.Resource()),
				"refer to the disk's resource instead of its name", a.Instance)
			return
		}
	}
	e.missing(a.Instance, "a disk", "There is no "+l.path()+".")
}

// madeInTime reports whether the disk is sure to exist when it is attached.
func (e *estate) madeInTime(a *attachment, d *disk) bool {
	refusal := model.Refusal{Rule: model.NotFound, Severity: report.SeverityRisk, Error: "RESOURCE_NOT_FOUND"}
	switch owner := e.diskOwners[d.link]; {
	case d.maker == nil && owner != nil && owner.Action.Destroys():
		refusal.Summary, refusal.Evidence = "a disk is attached while the plan destroys it", fmt.Sprintf("%s is %s.", d.link, owner.Address)
	case d.maker == nil || !a.source.Known() || e.waits(a, d.maker):
		return true
	case a.Block.File == "" && a.Plan == d.maker.Plan:
		e.check.Assume(fmt.Sprintf("%s waits for %s; plan JSON does not show it, --config-dir would", a.Address.Block(), d.maker.Address.Block()))
		return true
	default:
		refusal.Summary = "a disk may be attached before it is made"
		refusal.Evidence = fmt.Sprintf("%s is named as text, so nothing waits for %s.", d.link, d.maker.Address)
		refusal.Fix = "Refer to the disk's resource instead of its name."
	}
	e.check.Refuse(a.Instance, refusal)
	return d.maker != nil
}

func (e *estate) waits(a *attachment, first *model.Instance) bool {
	block := first.Address.Block()
	return a.Plan == first.Plan && slices.ContainsFunc(a.Block.DependsOn, func(d plan.Dependency) bool { return d.Block == block }) ||
		e.check.Graph.Ancestors(a.Take)[first.Take]
}
