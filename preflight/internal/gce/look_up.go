package gce

import (
	"cmp"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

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
