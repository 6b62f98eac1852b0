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

// An estate is all that the plans have and want in Compute Engine. It spans
// projects, since an instance may attach the disk of another.
type estate struct {
	check     *model.Check
	instances []*model.Instance
	// templates has those that the plans make.
	templates []*model.Instance

	// queries collects what was looked up, if asking is set.
	asking  bool
	queries []*cloud.GCEQuery

	newDisks        []*disk
	disks           map[link]*disk
	diskOf          map[*model.Instance]*disk
	diskOwners      map[link]*model.Instance
	machines        []*machine
	machineOf       map[*model.Instance]*machine
	changedMachines map[link]*machine
	oldMachines     map[link]*model.Instance
	oldGroups       []*machine
	holds           map[pair]hold
	attachments     []*attachment
}

func newEstate(c *model.Check) *estate {
	e := &estate{
		check: c, disks: map[link]*disk{}, diskOf: map[*model.Instance]*disk{}, diskOwners: map[link]*model.Instance{},
		machineOf: map[*model.Instance]*machine{}, changedMachines: map[link]*machine{}, oldMachines: map[link]*model.Instance{},
		holds: map[pair]hold{},
	}
	for _, instance := range c.Instances {
		if instance.Is(consumers...) {
			e.instances = append(e.instances, instance)
		} else if instance.Action.Creates() && instance.Is(templateTypes...) {
			e.templates = append(e.templates, instance)
		}
	}
	return e
}

func selectorOf(provider *plan.Provider) cloud.GCESelector {
	return cloud.GCESelector{Provider: cmp.Or(provider.Name, "google"), Alias: provider.Alias, Project: provider.Config.Get("project").Text()}
}

// query returns the questions that go through an instance's provider.
func (e *estate) query(instance *model.Instance) *cloud.GCEQuery {
	provider := instance.Block.Provider
	selector := selectorOf(provider)
	for _, q := range e.queries {
		if q.Selector == selector {
			return q
		}
	}
	q := &cloud.GCEQuery{Selector: selector, Login: map[string]string{}}
	for _, name := range provider.Config.Keys() {
		value := provider.Config.Get(name)
		if value.Pending() {
			q.UnknownLogin = append(q.UnknownLogin, name)
		}
		q.Login[name] = cmp.Or(value.Text(), strings.Join(texts(value), ","))
	}
	e.queries = append(e.queries, q)
	return q
}

// texts returns the known strings of a list.
func texts(list plan.Value) (known []string) {
	for _, item := range list.Items() {
		if item.Text() != "" {
			known = append(known, item.Text())
		}
	}
	return known
}

// environment returns the defaults beneath an instance's provider block, or nil.
func (e *estate) environment(instance *model.Instance) *cloud.GCE {
	if e.asking {
		e.query(instance)
	}
	// All logins of a snapshot were made in one environment.
	for _, login := range e.check.Snapshot.GCE {
		if login.Selector.Provider != "" {
			return login
		}
	}
	return nil
}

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

// A shelf is one kind of resource in a query and in a snapshot.
type shelf[T any] func(*cloud.GCEQuery, *cloud.GCE) (*[]string, map[string]cloud.Section[T])

// lookUp returns what any login read at a path, and asks for it on the instance's behalf.
func lookUp[T any](e *estate, instance *model.Instance, path string, on shelf[T]) (best cloud.Section[T]) {
	if e.asking {
		asked, _ := on(e.query(instance), &cloud.GCE{})
		*asked = append(*asked, path)
	}
	var unused cloud.GCEQuery
	for _, login := range e.check.Snapshot.GCE {
		if _, read := on(&unused, login); !best.OK() && read[path].Status != cloud.NotAsked {
			best = read[path]
		}
	}
	return best
}

func onScopes(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEScope]) {
	return &q.Scopes, g.Scopes
}

func onDisks(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEDisk]) {
	return &q.Disks, g.Disks
}

func onInstances(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEInstance]) {
	return &q.Instances, g.Instances
}

func onTemplates(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEInstance]) {
	return &q.Templates, g.Templates
}

func onMachineTypes(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEMachineType]) {
	return &q.MachineTypes, g.MachineTypes
}

func onImages(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[*cloud.GCEImage]) {
	return &q.Images, g.Images
}

func onZones(q *cloud.GCEQuery, g *cloud.GCE) (*[]string, map[string]cloud.Section[map[string]string]) {
	return &q.Zones, g.Zones
}

// A ledger keeps values in the order in which their keys first came.
type ledger[K comparable, V any] struct {
	keys   []K
	values map[K]*V
}

func (l *ledger[K, V]) at(key K) *V {
	if l.values[key] == nil {
		if l.values == nil {
			l.values = map[K]*V{}
		}
		l.keys, l.values[key] = append(l.keys, key), new(V)
	}
	return l.values[key]
}
