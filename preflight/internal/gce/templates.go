package gce

import (
	"cmp"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// template returns the spec of the template that a machine names. Unless the
// machine is an old one, it reports why it cannot.
func (e *estate) template(m *machine, value plan.Value, argument string) (spec, bool) {
	if !value.Known() {
		if maker := e.check.Follow(m.Instance, value, templateTypes...); maker != nil {
			return templateSpec(maker, maker.After), true
		}
		e.check.Unknown(model.QuotaExceeded, m.Instance, argument)
		return spec{}, false
	}
	l := parseLink(value.Text(), "instanceTemplates", m.link.global())
	for _, other := range e.templates {
		if m.old || other.After.Get("name").Text() != l.name {
			continue
		}
		if at, _ := e.placeOf(other, other.After, ""); at.project == l.project {
			return templateSpec(other, other.After), true
		}
	}
	found := lookUp(e, m.Instance, l.path(), onTemplates)
	if found.Data == nil {
		if !m.old && e.check.Readable(found, model.QuotaExceeded, l.String(), "compute.instanceTemplates.get", m.Instance) {
			e.missing(m.Instance, "a template", "There is no "+l.path()+".", e.unseenMakers(templateTypes)...)
		}
		return spec{}, false
	}
	s := spec{
		machineType: found.Data.MachineType, preemptible: found.Data.Preemptible,
		addresses: found.Data.ExternalAddresses, accelerators: found.Data.Accelerators,
	}
	for _, d := range found.Data.Disks {
		s.slots = append(s.slots, slot{
			source: plan.ValueOf(d.Source), mode: cmp.Or(d.Mode, readWrite), device: d.DeviceName, boot: d.Boot,
			autoDelete: d.AutoDelete, scratch: d.Scratch, name: d.Name, kind: d.Type, image: d.Image, size: d.SizeGB,
		})
	}
	return s, true
}

func templateSpec(template *model.Instance, object plan.Value) spec {
	s := commonSpec(template, object, "disk")
	for i, block := range object.Get("disk").Items() {
		d := readSlot(template, block)
		d.describe(block, "disk_type", "disk_size_gb", "source_image", "source_snapshot")
		d.boot, d.autoDelete = i == 0 || block.Get("boot").True(), textOr(block.Get("auto_delete"), "true") == "true"
		d.name, d.scratch = block.Get("disk_name").Text(), block.Get("type").Text() == "SCRATCH" || d.kind == "local-ssd"
		s.slots = append(s.slots, d)
	}
	return s
}
