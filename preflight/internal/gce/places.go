package gce

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// placeOf works out where an object is, as the provider does. The scope is
// "zone", "region" or empty. It names the argument that is missing, if one is.
func (e *estate) placeOf(instance *model.Instance, object plan.Value, scope string) (at place, missing string) {
	env := cmp.Or(e.environment(instance), &cloud.GCE{})
	setting := func(argument, fallback string) (text string, known bool) {
		values := []plan.Value{object.Get(argument), {}, instance.Block.Provider.Config.Get(argument)}
		if !instance.Action.Creates() {
			values[1] = instance.Before.Get(argument)
		}
		for _, value := range values {
			// A zone is often taken from a new disk or instance that leaves its own to the provider.
			if from, _ := instance.Linked(value, consumers...); from != nil && from != instance && argument != "region" {
				theirs, missing := e.placeOf(from, from.After, "zone")
				text = map[string]string{"project": theirs.project, "zone": theirs.location}[argument]
				return text, missing == ""
			}
			if !value.Unset() {
				return nameOf(value.Text()), value.Known()
			}
		}
		return fallback, true
	}
	if at.project, _ = setting("project", env.Project); at.project == "" {
		return at, "project"
	}
	if scope == "" {
		return at, ""
	}
	location, known := setting(scope, map[string]string{"zone": env.Zone, "region": env.Region}[scope])
	if at.location = location; location == "" && known && scope == "region" {
		at.location, _ = setting("zone", env.Zone)
		at = at.region()
	}
	if at.location == "" {
		return at, scope
	}
	return at, ""
}

func scopeOf(instance *model.Instance) string {
	if strings.HasPrefix(instance.Address.Type, "google_compute_region_") {
		return "region"
	}
	return "zone"
}

// linkOf names the object that an instance has before or after the apply.
func (e *estate) linkOf(instance *model.Instance, object plan.Value, collection string) (l link, missing string) {
	l.place, missing = e.placeOf(instance, object, scopeOf(instance))
	l.collection, l.name = collection, cmp.Or(object.Get("name").Text(), unnamed+instance.Plan.Name+unnamed+instance.Address.String())
	return l, missing
}

// locate is linkOf for what the apply leaves. If the instance takes anything, it
// records it as judged, or else why it cannot be.
func (e *estate) locate(instance *model.Instance, collection string) (link, bool) {
	l, missing := e.linkOf(instance, instance.After, collection)
	switch {
	case !takes(instance):
	case missing == "":
		e.judged(instance, l.place)
	default:
		e.unplaced(instance, missing)
	}
	return l, missing == ""
}

func (e *estate) judged(instance *model.Instance, at place) {
	e.check.Judge(instance)
	e.target(at)
}

func (e *estate) target(at place) {
	e.check.Target(report.Target{Cloud: "gce", Name: "Compute Engine", Region: at.region().location, Project: at.project})
}

func (e *estate) unplaced(instance *model.Instance, argument string) {
	switch {
	case instance.After.Get(argument).Pending() || instance.Block.Provider.Config.Get(argument).Pending():
		e.check.Unknown(model.QuotaExceeded, instance, argument)
	case e.environment(instance) == nil:
		e.check.Unchecked(model.QuotaExceeded, "the snapshot does not hold Compute Engine", model.RetakeCure, instance)
	default:
		e.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s has no %s", instance.Address.Resource(), argument),
			"set it on the resource or the provider, or in GOOGLE_"+strings.ToUpper(argument), instance)
	}
}
