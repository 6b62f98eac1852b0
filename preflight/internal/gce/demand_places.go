package gce

import (
	"cmp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// setting works out an object's project, region or zone as the provider does: from its
// argument, its state, the provider block, or the environment. It is "" if none has it.
func (c *compute) setting(object rule.Argument, name string) rule.Fact[string] {
	instance := object.Instance
	environment := c.environment(instance)
	own := object.Get(name)
	if own.Pending() && name != "region" {
		return c.settingOfSource(own, name)
	}
	var recorded string
	if !instance.Action.Creates() {
		recorded = instance.Prior(name).Text()
	}
	fromEnvironment := rule.Map(environment, func(defaults *cloud.GCE) string {
		return map[string]string{"project": defaults.Project, "region": defaults.Region, "zone": defaults.Zone}[name]
	})
	return rule.Map(rule.FirstSet(own.Text(), rule.Known(recorded), providerSetting(instance, name), fromEnvironment), nameOf)
}

func providerSetting(instance *apply.Instance, name string) rule.Fact[string] {
	text, known := instance.Block.Provider.Config.Get(name).AsText()
	if !known {
		return rule.Unknown[string](rule.UnknownArgument{Instance: instance, Name: name})
	}
	return rule.Known(text)
}

// settingOfSource is for a zone or a project that is taken from a new disk or instance,
// which leaves its own to the provider.
func (c *compute) settingOfSource(argument rule.Argument, name string) rule.Fact[string] {
	source := argument.Source(zonalDiskType, instanceType, fromTemplateType, zonalGroupType)
	if source == nil || source == argument.Instance {
		return argument.Text()
	}
	return c.setting(rule.After(source), name)
}

// placeOf works out where an object is. The scope is "zone", "region" or "".
func (c *compute) placeOf(object rule.Argument, scope string) rule.Fact[place] {
	return rule.Derive(func(r rule.Reader) (at place) {
		needed := func(name string, setting rule.Fact[string]) string {
			text, known := setting.Get(r)
			if known && text == "" {
				r.Unchecked(noSetting(object.Instance, name))
			}
			return text
		}
		at.project = needed("project", c.setting(object, "project"))
		switch scope {
		case "zone":
			at.location = needed(scope, c.setting(object, scope))
		case "region":
			ofZone := rule.Map(c.setting(object, "zone"), func(zone string) string {
				return place{location: zone}.region().location
			})
			at.location = needed(scope, rule.FirstSet(c.setting(object, scope), ofZone))
		}
		return at
	})
}

// linkOf names a disk, an instance or a group, as it is before or after the apply.
func (c *compute) linkOf(object rule.Argument, collection string) rule.Fact[link] {
	instance := object.Instance
	scope := "zone"
	if instance.Address.Type == regionalDiskType || instance.Address.Type == regionalGroupType {
		scope = "region"
	}
	name, _ := object.Get("name").Literal()
	return rule.Map(c.placeOf(object, scope), func(at place) link {
		return link{at, collection, cmp.Or(name, unnamed+instance.Plan.Name+unnamed+instance.Address.String())}
	})
}

// locate is linkOf for what the apply leaves.
func (d *demand) locate(instance *apply.Instance, collection string) rule.Fact[link] {
	located := d.linkOf(rule.After(instance), collection)
	d.linkOfResource[instance] = located
	l, placed := located.Get(rule.Aside)
	if placed && takes(instance) {
		d.judge(instance, l.place)
	}
	return located
}

// locateOld is linkOf for the object that exists, and reports false if there is none. If
// its place cannot be told, it may free anything.
func (d *demand) locateOld(instance *apply.Instance, collection string) (link, bool) {
	if instance.Action == plan.Create {
		return link{}, false
	}
	l, placed := d.linkOf(rule.Before(instance), collection).Get(rule.Aside)
	if placed {
		d.owners[l] = instance
	} else if destroys(instance) {
		d.unknownFrees = append(d.unknownFrees, instance)
	}
	return l, placed
}
