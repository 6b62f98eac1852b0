package gce

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// A compute is what the snapshot holds of Compute Engine, whichever login read it. Each
// look-up also records its own question, for the provider of the instance that asks.
type compute struct {
	logins     []*cloud.GCE
	queries    []*cloud.GCEQuery
	byProvider map[*plan.Provider]*cloud.GCEQuery
}

func newCompute(snapshot *cloud.Snapshot) *compute {
	return &compute{logins: snapshot.GCE, byProvider: map[*plan.Provider]*cloud.GCEQuery{}}
}

// query returns the questions that go through an instance's provider.
func (c *compute) query(asker *apply.Instance) *cloud.GCEQuery {
	provider := asker.Block.Provider
	if c.byProvider[provider] != nil {
		return c.byProvider[provider]
	}
	query := newQuery(provider)
	same := slices.IndexFunc(c.queries, func(other *cloud.GCEQuery) bool { return other.Selector == query.Selector })
	if same < 0 {
		c.queries = append(c.queries, query)
	} else {
		query = c.queries[same]
	}
	c.byProvider[provider] = query
	return query
}

func newQuery(provider *plan.Provider) *cloud.GCEQuery {
	login := rule.LoginOf(provider.Config)
	return &cloud.GCEQuery{
		Selector: cloud.GCESelector{
			Provider: cmp.Or(provider.Name, "google"),
			Alias:    provider.Alias,
			Project:  login.Arguments["project"],
		},
		Login:        login.Joined(","),
		UnknownLogin: login.UnknownNames(),
	}
}

func (c *compute) addQueries(query *cloud.Query) {
	for _, asked := range c.queries {
		for _, paths := range []*[]string{
			&asked.Scopes, &asked.Disks, &asked.Instances, &asked.Templates, &asked.MachineTypes, &asked.Images, &asked.Zones,
		} {
			*paths = slices.Compact(slices.Sorted(slices.Values(*paths)))
		}
		query.GCE = append(query.GCE, *asked)
	}
}

// environment returns the defaults beneath an instance's provider block.
func (c *compute) environment(asker *apply.Instance) rule.Fact[*cloud.GCE] {
	// To log in is to learn them.
	c.query(asker)
	// All logins of a snapshot were made in one environment.
	for _, login := range c.logins {
		if login.Selector.Provider != "" {
			return rule.Known(login)
		}
	}
	return rule.Unknown[*cloud.GCE](notInSnapshot)
}

// ask adds a path to the questions, and returns the best answer that any login has.
func ask[T any](
	c *compute, questions *[]string, path string, answers func(*cloud.GCE) map[string]cloud.Section[T],
) (best cloud.Section[T]) {
	// Many instances ask the same in a row. Other repeats are removed at the end.
	if len(*questions) == 0 || (*questions)[len(*questions)-1] != path {
		*questions = append(*questions, path)
	}
	for _, login := range c.logins {
		section := answers(login)[path]
		if !best.OK() && section.Status != cloud.NotAsked {
			best = section
		}
	}
	return best
}

// The look-ups give nil if there is no such resource.

// scope returns a project or a region.
func (c *compute) scope(asker *apply.Instance, at place) rule.Fact[*cloud.GCEScope] {
	section := ask(c, &c.query(asker).Scopes, at.path(), func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEScope] {
		return g.Scopes
	})
	if at.location == "" {
		return rule.Read(section, at.String(), rule.Grant("compute.projects.get"))
	}
	return rule.Read(section, "region "+at.String(), rule.Grant("compute.regions.get"))
}

func (c *compute) disk(asker *apply.Instance, l link) rule.Fact[*cloud.GCEDisk] {
	section := ask(c, &c.query(asker).Disks, l.path(), func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEDisk] {
		return g.Disks
	})
	return rule.Read(section, "disks in "+l.place.path(), rule.Grant("compute.disks.get"))
}

func (c *compute) instance(asker *apply.Instance, l link) rule.Fact[*cloud.GCEInstance] {
	answers := func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEInstance] { return g.Instances }
	section := ask(c, &c.query(asker).Instances, l.path(), answers)
	return rule.Read(section, "instances in "+l.place.path(), rule.Grant("compute.instances.get"))
}

func (c *compute) template(asker *apply.Instance, l link) rule.Fact[*cloud.GCEInstance] {
	answers := func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEInstance] { return g.Templates }
	section := ask(c, &c.query(asker).Templates, l.path(), answers)
	return rule.Read(section, l.String(), rule.Grant("compute.instanceTemplates.get"))
}

func (c *compute) machineType(asker *apply.Instance, l link) rule.Fact[*cloud.GCEMachineType] {
	answers := func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEMachineType] { return g.MachineTypes }
	section := ask(c, &c.query(asker).MachineTypes, l.path(), answers)
	return rule.Read(section, "machine type "+l.name, rule.Grant("compute.machineTypes.get"))
}

// image also looks up image families and disk snapshots.
func (c *compute) image(asker *apply.Instance, path string) rule.Fact[*cloud.GCEImage] {
	section := ask(c, &c.query(asker).Images, path, func(g *cloud.GCE) map[string]cloud.Section[*cloud.GCEImage] {
		return g.Images
	})
	denied := rule.Grant("compute.images.get, compute.images.getFromFamily or compute.snapshots.get")
	return rule.Read(section, "the size of "+nameOf(path), denied)
}

// zones maps each zone of a project to its status.
func (c *compute) zones(asker *apply.Instance, project string) rule.Fact[map[string]string] {
	section := ask(c, &c.query(asker).Zones, project, func(g *cloud.GCE) map[string]cloud.Section[map[string]string] {
		return g.Zones
	})
	return rule.Read(section, "the zones of project "+project, rule.Grant("compute.zones.list"))
}

// quotas returns the quotas of a project or a region, by metric.
func (c *compute) quotas(asker *apply.Instance, at place) rule.Fact[map[string]cloud.Quota] {
	return rule.Then(c.scope(asker, at), func(scope *cloud.GCEScope) rule.Fact[map[string]cloud.Quota] {
		switch {
		case scope == nil:
			return rule.Unknown[map[string]cloud.Quota](scopeNotFound(at))
		case len(scope.Quotas) == 0:
			return rule.Unknown[map[string]cloud.Quota](quotasWithheld(at))
		}
		return rule.Known(scope.Quotas)
	})
}

// zonesOfRegion has no value if the region lists none.
func (c *compute) zonesOfRegion(asker *apply.Instance, region place) rule.Fact[[]string] {
	return rule.Then(c.scope(asker, region), func(scope *cloud.GCEScope) rule.Fact[[]string] {
		if scope == nil || len(scope.Zones) == 0 {
			return rule.Unknown[[]string](scopeNotFound(region))
		}
		return rule.Known(scope.Zones)
	})
}
