package aws

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

const defaultVersion = "$Default"

// template returns the version that a launch_template block will find during the
// apply. It reports false once it has said why there is none.
func (t *target) template(user *model.Instance, reference plan.Value) (spec, bool) {
	name, version := templateName(reference), either(reference.Get("version"), text(defaultVersion))
	managed := t.check.Follow(user, name, templateType)
	if name.Text() != "" {
		managed = t.managedTemplate(name.Text())
	}
	if managed != nil && makesVersion(managed, version) {
		return t.plannedSpec(managed), true
	}
	if managed != nil {
		name = text(idOf(managed))
	}
	if name.Text() == "" || version.Pending() || managed == nil && t.mayMakeTemplate(user, name.Text()) {
		t.check.Unknown(model.QuotaExceeded, user, "launch_template")
		return spec{}, false
	}
	key := name.Text() + ":" + version.Text()
	found := require(t, user, model.QuotaExceeded, aTemplate, key, ask(&t.query.Templates, t.Templates, key))
	if found == nil {
		return spec{}, false
	}
	return t.cloudSpec(user, found), true
}

// templateName prefers what is known, since a plan shows both id and name.
func templateName(reference plan.Value) plan.Value {
	id, name := reference.Get("id"), reference.Get("name")
	if id.Text() != "" || id.Pending() && (name.Text() == "" || len(id.Links()) > 0) {
		return id
	}
	return name
}

func (t *target) managedTemplate(name string) *model.Instance {
	at := slices.IndexFunc(t.instances, func(i *model.Instance) bool {
		return i.Is(templateType) && i.Stays() && (idOf(i) == name && !i.Action.Creates() || i.After.Get("name").Text() == name)
	})
	if at < 0 {
		return nil
	}
	return t.instances[at]
}

// mayMakeTemplate reports whether the plan may make or change a template of this
// name without showing that.
func (t *target) mayMakeTemplate(user *model.Instance, name string) bool {
	return model.MayLack(user.Plan, func(kind string) bool { return kind == templateType }) ||
		!strings.HasPrefix(name, "lt-") && slices.ContainsFunc(t.instances, func(i *model.Instance) bool {
			return i.Is(templateType) && i.Action.Creates() && i.After.Get("name").Pending()
		})
}

// makesVersion reports whether the version meant is the one that the plan makes.
func makesVersion(template *model.Instance, version plan.Value) bool {
	if template.Action != plan.Update {
		return template.Action.Creates()
	}
	latest, _ := template.Before.Get("latest_version").Int()
	if version.Text() == defaultVersion {
		if template.After.Get("update_default_version").True() {
			return true
		}
		version = template.After.Get("default_version")
	}
	number, _ := version.Int()
	return version.Pending() || version.Text() == "$Latest" || number > latest
}

func (t *target) plannedSpec(template *model.Instance) spec {
	after := template.After
	placement, cards := after.Get("placement").First(), after.Get("network_interfaces")
	s := spec{
		kind: after.Get("instance_type"), image: after.Get("image_id"), tenancy: placement.Get("tenancy"),
		market: after.Get("instance_market_options").First().Get("market_type"), interfaces: int64(len(cards.Items())),
		zone: t.namedZone(template, placement.Get("availability_zone"), 0),
	}
	if subnet := cards.First().Get("subnet_id"); !subnet.Unset() {
		s.zone = t.subnetZone(template, subnet, 0)
	}
	mappings := after.Get("block_device_mappings")
	// These blocks are never computed, so an unknown one is dynamic.
	if s.interfacesInDoubt = !cards.Known(); !mappings.Known() {
		t.check.Unknown(model.QuotaExceeded, template, "block_device_mappings")
	}
	for _, mapping := range mappings.Items() {
		ebs := mapping.Get("ebs").First()
		d := blockDisk(mapping.Get("device_name"), ebs)
		d.none = ebs.Unset() && !either(mapping.Get("no_device"), mapping.Get("virtual_name")).Unset()
		s.disks = append(s.disks, d)
	}
	return s
}

func (t *target) cloudSpec(user *model.Instance, template *cloud.AWSTemplate) spec {
	s := spec{
		kind: text(template.Type), image: text(template.Image), tenancy: text(template.Tenancy), market: text(template.Market),
		interfaces: template.Interfaces, disks: cloudDisks(template.Devices), zone: t.namedZone(user, text(template.Zone), 0),
	}
	if template.Subnet != "" {
		s.zone = t.subnetZone(user, text(template.Subnet), 0)
	}
	return s
}

// formerTemplate returns what a group has launched so far, or nil.
func (t *target) formerTemplate(group *model.Instance) *cloud.AWSTemplate {
	reference := group.Before.Get("launch_template").First()
	name := templateName(reference).Text()
	if name == "" {
		return nil
	}
	return ask(&t.query.Templates, t.Templates, name+":"+cmp.Or(reference.Get("version").Text(), defaultVersion)).Data
}
