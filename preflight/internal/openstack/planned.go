package openstack

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// planned holds what the plans themselves create or change in the cloud, which
// counts as there. It is often made through an administrator's provider block,
// so it is not kept by target.
type planned struct {
	byType  map[string][]*model.Instance
	flavors map[*model.Instance]*cloud.Flavor
	types   map[*model.Instance]*cloud.VolumeType
	images  map[*model.Instance]*cloud.Image
}

func newPlanned(apply *model.Apply) *planned {
	p := &planned{
		byType: map[string][]*model.Instance{}, flavors: map[*model.Instance]*cloud.Flavor{},
		types: map[*model.Instance]*cloud.VolumeType{}, images: map[*model.Instance]*cloud.Image{},
	}
	for _, instance := range apply.Instances {
		if instance.Address.Data || !instance.Action.Creates() && instance.Action != plan.Update {
			continue
		}
		p.byType[instance.Address.Type] = append(p.byType[instance.Address.Type], instance)
		after := instance.After
		switch instance.Address.Type {
		case flavorType:
			p.flavors[instance] = plannedFlavor(after)
		case volumeTypeType:
			specs := after.Get("extra_specs")
			p.types[instance] = &cloud.VolumeType{
				ID: after.Get("id").Text(), Name: after.Get("name").Text(),
				ExtraSpecs: textMap(specs), AllSpecs: !anyPending(specs), SpecsHidden: anyPending(specs),
			}
		case imageType:
			p.images[instance] = &cloud.Image{
				ID: after.Get("id").Text(), Name: after.Get("name").Text(), Status: "active", DiskFormat: after.Get("disk_format").Text(),
				MinDiskGB: number(after.Get("min_disk_gb")), MinRAMMB: number(after.Get("min_ram_mb")),
				Properties: textMap(after.Get("properties")),
			}
		}
	}
	return p
}

// plannedFlavor returns nil if a size is not known yet.
func plannedFlavor(after plan.Value) *cloud.Flavor {
	for _, name := range []string{"vcpus", "ram", "disk", "ephemeral", "swap"} {
		if after.Get(name).Pending() {
			return nil
		}
	}
	return &cloud.Flavor{
		ID: after.Get("flavor_id").Text(), Name: after.Get("name").Text(),
		VCPUs: number(after.Get("vcpus")), RAMMB: number(after.Get("ram")), DiskGB: number(after.Get("disk")),
		EphemeralGB: number(after.Get("ephemeral")), SwapMB: number(after.Get("swap")),
		ExtraSpecs: textMap(after.Get("extra_specs")), SpecsHidden: anyPending(after.Get("extra_specs")),
	}
}

// named returns the planned object of a type whose argument has this value.
func (p *planned) named(resourceType, argument, value string) *model.Instance {
	for _, instance := range p.byType[resourceType] {
		if value != "" && instance.After.Get(argument).Text() == value {
			return instance
		}
	}
	return nil
}

// mayName reports whether a planned object has a name that is not known yet. An
// aggregate names a zone, and a flavor may be given its id.
func (p *planned) mayName(resourceType string) bool {
	return slices.ContainsFunc(p.byType[resourceType], func(i *model.Instance) bool {
		return i.After.Get("name").Pending() || i.After.Get("zone").Pending() || i.After.Get("flavor_id").Pending()
	})
}

// aggregates returns the cloud's aggregates as the plans leave them.
func (p *planned) aggregates(existing []cloud.Aggregate) []cloud.Aggregate {
	all := slices.Clone(existing)
	for _, instance := range p.byType[aggregateType] {
		made := cloud.Aggregate{Name: instance.After.Get("name").Text(), Metadata: textMap(instance.After.Get("metadata"))}
		if zone := instance.After.Get("zone").Text(); zone != "" {
			made.Metadata["availability_zone"] = zone
		}
		for _, host := range instance.After.Get("hosts").Items() {
			made.Services = append(made.Services, host.Text())
		}
		old := instance.Before.Get("name").Text()
		all = append(slices.DeleteFunc(all, func(a cloud.Aggregate) bool { return old != "" && a.Name == old }), made)
	}
	return all
}

// quotas returns a project's quotas with the limits that the plans set, and the
// names of those that they set to something not known yet.
func (p *planned) quotas(existing map[string]cloud.Quota, projectID string, resourceTypes ...string) (map[string]cloud.Quota, map[string]bool) {
	quotas, pending := maps.Clone(existing), map[string]bool{}
	for _, resourceType := range resourceTypes {
		for _, instance := range p.byType[resourceType] {
			project := instance.After.Get("project_id")
			// A project that the plan creates is not this one; any other unknown may be.
			if project.Text() != projectID && (project.Known() || len(instance.Candidates(project, "openstack_identity_project_v3")) > 0) {
				continue
			}
			for name, quota := range existing {
				value := instance.After.Get(name)
				if value.Unset() {
					value = instance.After.Get("volume_type_quota").Get(name)
				}
				if limit, known := value.Int(); known && project.Known() {
					quotas[name] = cloud.Quota{Limit: limit, Used: quota.Used}
				} else if !value.Unset() {
					pending[name] = true
				}
			}
		}
	}
	return quotas, pending
}

func number(value plan.Value) int64 {
	n, _ := value.Int()
	return n
}

// textMap leaves out what is not known yet.
func textMap(value plan.Value) map[string]string {
	texts := map[string]string{}
	for _, key := range value.Keys() {
		if !value.Get(key).Pending() {
			texts[key] = value.Get(key).Text()
		}
	}
	return texts
}
