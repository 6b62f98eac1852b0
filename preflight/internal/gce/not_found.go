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

// missing refuses an instance, unless the plan may yet make what it names: by one
// of these resources, or in a part that it lacks.
func (e *estate) missing(instance *model.Instance, what, evidence string, makers ...*model.Instance) {
	absent := fmt.Sprintf("%s names %s that does not exist yet", instance.Address.Resource(), what)
	switch {
	case model.MayLack(instance.Plan, func(kind string) bool { return judges(kind) || slices.Contains(sourceTypes, kind) }):
		e.check.Unchecked(model.NotFound, absent+", and the plan is not complete", "check a complete plan", instance)
	case len(makers) > 0:
		e.check.Unchecked(model.NotFound, fmt.Sprintf("%s, unless %s makes it", absent, makers[0].Address.Resource()),
			"refer to its resource instead of its name", instance)
	default:
		e.check.Refuse(instance, model.Refusal{
			Rule: model.NotFound, Summary: what + " that is named does not exist", Evidence: evidence, Error: "RESOURCE_NOT_FOUND",
		})
	}
}

// sourceTypes are what disks and instances are made from.
var sourceTypes = slices.Concat(templateTypes, imageTypes)

// unseenMakers returns the new resources of these types that cannot be found by
// their name, and the unmodelled ones, which may make anything.
func (e *estate) unseenMakers(types []string) []*model.Instance {
	var makers []*model.Instance
	for _, other := range e.check.Instances {
		if other.Action.Creates() && other.Is(types...) && (other.After.Get("name").Pending() || other.Is(instanceTypes...) && e.machineOf[other] == nil) {
			makers = append(makers, other)
		}
	}
	taking, _ := unmodelled.Changing(e.check.Apply)
	return append(makers, taking...)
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
	e.missing(a.Instance, "a disk", "There is no "+l.path()+".", e.unseenMakers(nil)...)
}

// madeInTime reports whether the disk is sure to exist when it is attached.
func (e *estate) madeInTime(a *attachment, d *disk) bool {
	refusal := model.Refusal{Rule: model.NotFound, Severity: report.SeverityRisk, Error: "RESOURCE_NOT_FOUND"}
	switch owner := e.diskOwners[d.link]; {
	case d.maker == nil && owner != nil && destroys(owner):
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

// checkZoneExists is for disks: an instance's zone must offer its machine type.
// It is not confirmed that a region lists every zone that it has.
func (e *estate) checkZoneExists(instance *model.Instance, at place) {
	region := lookUp(e, instance, at.region().path(), onScopes).Data
	if at.zonal() && region != nil && len(region.Zones) > 0 && !slices.Contains(region.Zones, at.location) {
		e.check.Unchecked(model.NotFound, fmt.Sprintf("%s does not list the zone %s", at.region().location, at.location), "check its spelling", instance)
	}
}
