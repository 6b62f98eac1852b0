package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A target is one project in one region, with what the plans ask of it.
type target struct {
	*cloud.OpenStack
	check     *model.Check
	settings  settings
	planned   *planned
	instances []*model.Instance

	excesses      []excess
	servers       []*server
	serverOf      map[*model.Instance]*server
	serversByID   map[string]*cloud.Server
	groups        []*group
	volumeOf      map[*model.Instance]*volume
	volumesByID   map[string]*volume
	storage       []storageUse
	attachments   []*attachment
	networks      []*network
	ports         []portUse
	heldPorts     []heldPort
	managedPorts  map[string]bool
	flavorsByName map[string][]*cloud.Flavor
}

// targets sorts the instances by where they apply, leaving out the targets from
// which the plans take nothing.
func targets(c *model.Check) []*target {
	var list []*target
	bySelector := map[cloud.OpenStackSelector]*target{}
	made := newPlanned(c.Apply)
	for instance, selector := range selectors(c.Apply) {
		t, seen := bySelector[selector]
		if !seen {
			if found := c.Snapshot.FindOpenStack(selector); found != nil {
				at := slices.IndexFunc(list, func(t *target) bool { return t.OpenStack == found })
				if at < 0 {
					at, list = len(list), append(list, newTarget(c, found, made))
				}
				t = list[at]
			}
			bySelector[selector] = t
		}
		switch owner := instance.After.Get("tenant_id"); {
		case !takes(instance):
		case instance.After.Get("region").Pending():
			c.Unknown(model.QuotaExceeded, instance, "region")
			continue
		case t == nil:
			c.Unchecked(model.QuotaExceeded, "the snapshot does not hold the OpenStack target of "+describe(selector), model.RetakeCure, instance)
		case owner.Pending() || owner.Text() != "" && owner.Text() != t.ProjectID:
			c.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s is charged to another project", instance.Address.Resource()),
				"manage it through a provider block that logs in to that project", instance)
			continue
		}
		if t != nil {
			t.instances = append(t.instances, instance)
		}
	}
	list = slices.DeleteFunc(list, func(t *target) bool { return !slices.ContainsFunc(t.instances, takes) })
	for _, t := range list {
		c.Target(report.Target{Cloud: "openstack", Name: t.Name, Region: t.Region, Project: t.Project})
		for _, instance := range t.instances {
			if takes(instance) || instance.Action == plan.Delete {
				c.Judge(instance)
			}
		}
	}
	return list
}

func newTarget(c *model.Check, found *cloud.OpenStack, made *planned) *target {
	t := &target{
		OpenStack: found, check: c, settings: found.NovaConf, planned: made,
		serverOf: map[*model.Instance]*server{}, serversByID: map[string]*cloud.Server{},
		volumeOf: map[*model.Instance]*volume{}, volumesByID: map[string]*volume{},
	}
	for i := range t.Servers.Data {
		t.serversByID[t.Servers.Data[i].ID] = &t.Servers.Data[i]
	}
	return t
}

// takes reports whether the change can be refused for want of something.
func takes(instance *model.Instance) bool {
	switch {
	case instance.Action != plan.Update:
		return instance.Action.Creates()
	case instance.Is(serverType):
		return resizes(instance) || unshelves(instance) || rebuilds(instance)
	case instance.Is(volumeTypes...):
		return instance.Changed("size") || instance.Changed("volume_type")
	}
	return false
}

// selectors yields each instance that may consume something, with its target.
func selectors(apply *model.Apply) func(yield func(*model.Instance, cloud.OpenStackSelector) bool) {
	return func(yield func(*model.Instance, cloud.OpenStackSelector) bool) {
		var block *plan.Block
		var selector cloud.OpenStackSelector
		var wanted bool
		for _, instance := range apply.Instances {
			if instance.Block != block {
				block, selector = instance.Block, providerSelector(instance.Block.Provider)
				wanted = !instance.Address.Data && consumes(instance.Address.Type)
			}
			if wanted && !yield(instance, inRegionOf(instance.Change, selector)) {
				return
			}
		}
	}
}

func providerSelector(provider *plan.Provider) cloud.OpenStackSelector {
	text := func(name string) string { return provider.Config.Get(name).Text() }
	return cloud.OpenStackSelector{
		Cloud: text("cloud"), AuthURL: text("auth_url"), Region: text("region"),
		ProjectID: text("tenant_id"), ProjectName: text("tenant_name"), Alias: provider.Alias,
	}
}

func inRegionOf(change *plan.Change, selector cloud.OpenStackSelector) cloud.OpenStackSelector {
	own := change.After.Get("region").Text()
	if !change.Action.Creates() {
		own = cmp.Or(own, change.Before.Get("region").Text())
	}
	selector.Region = cmp.Or(own, selector.Region)
	return selector
}

func describe(selector cloud.OpenStackSelector) string {
	name := "the default provider"
	if selector.Alias != "" {
		name = "provider openstack." + selector.Alias
	}
	if selector.Region != "" {
		name += " in " + selector.Region
	}
	return name
}

const operatorCure = "give --capacity FILE or --os-admin-cloud NAME, or --allow-unchecked RULE"

// readable reports whether a section was read, and records the gap if not.
func (t *target) readable(s model.Section, rule, what string, about ...*model.Instance) bool {
	return t.check.ReadableOr(s, rule, what, "let the applying identity read them", about...)
}

// operatorReadable is readable for what only operators may see by default.
func (t *target) operatorReadable(s model.Section, rule, what string, about ...*model.Instance) bool {
	return t.check.ReadableOr(s, rule, what, operatorCure, about...)
}
