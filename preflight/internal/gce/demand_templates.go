package gce

import (
	"cmp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// templateFor returns the spec of the template that a new machine names.
func (d *demand) templateFor(argument rule.Argument, near place) spec {
	user := argument.Instance
	maker := argument.Source(templateTypes...)
	if maker != nil {
		return templateSpec(rule.After(maker))
	}
	text, known := argument.Text().Get(rule.Aside)
	if !known {
		return unknownSpec(argument.Reason())
	}
	l := parseLink(text, templates, near.global())
	maker = d.makerOfTemplate(l)
	if maker != nil {
		return templateSpec(rule.After(maker))
	}
	return savedSpec(require(d, user, l, d.template(user, l)))
}

// formerTemplate is templateFor for the members that a group has.
func (d *demand) formerTemplate(argument rule.Argument, near place) spec {
	text, _ := argument.Literal()
	l := parseLink(text, templates, near.global())
	found := d.template(argument.Instance, l)
	if rule.Is(found, nil) {
		return unknownSpec(rule.UnknownFree{Instance: argument.Instance})
	}
	return savedSpec(found)
}

func (d *demand) makerOfTemplate(l link) *apply.Instance {
	for _, maker := range d.makers {
		named := maker.Is(templateTypes...) && rule.Arg(maker, "name").Surely(l.name)
		if named && rule.Is(d.setting(rule.After(maker), "project"), l.project) {
			return maker
		}
	}
	return nil
}

func unknownSpec(reason rule.Reason) spec { return savedSpec(rule.Unknown[*cloud.GCEInstance](reason)) }

// savedSpec reads a template or an instance as the cloud has it.
func savedSpec(saved rule.Fact[*cloud.GCEInstance]) spec {
	return spec{
		machineType:  rule.Map(saved, func(i *cloud.GCEInstance) string { return i.MachineType }),
		preemptible:  rule.Map(saved, func(i *cloud.GCEInstance) bool { return i.Preemptible }),
		addresses:    rule.Map(saved, func(i *cloud.GCEInstance) int64 { return i.ExternalAddresses }),
		accelerators: rule.Map(saved, func(i *cloud.GCEInstance) map[string]int64 { return i.Accelerators }),
		prepaid:      rule.Known(""),
		slots: rule.Collect(func(r rule.Reader) (slots []slot) {
			found, known := saved.Get(r)
			if !known {
				return nil
			}
			for _, listed := range found.Disks {
				slots = append(slots, savedSlot(listed))
			}
			return slots
		}),
	}
}

func savedSlot(listed cloud.GCEAttachedDisk) slot {
	return slot{
		source:     rule.Known(diskSource{text: listed.Source}),
		mode:       rule.Known(cmp.Or(listed.Mode, readWrite)),
		device:     rule.Known(listed.DeviceName),
		force:      rule.Known(false),
		boot:       listed.Boot,
		scratch:    listed.Scratch,
		autoDelete: listed.AutoDelete,
		name:       rule.Known(listed.Name),
		diskType:   rule.Known(listed.Type),
		origin:     rule.Known(listed.Image),
		size:       rule.Known(listed.SizeGB),
		regional:   rule.Known(false),
	}
}

func templateSpec(object rule.Argument) spec {
	s := commonSpec(object)
	s.slots = rule.Collect(func(r rule.Reader) (slots []slot) {
		blocks, _ := object.Get("disk").Items().Get(r)
		for i, block := range blocks {
			made := readSlot(block)
			made.boot = i == 0 || block.Get("boot").Surely("true")
			made.name = block.Get("disk_name").Text()
			made.diskType = nameIn(block.Get("disk_type"))
			made.size = block.Get("disk_size_gb").Int()
			made.origin = originOf(block.Get("source_image"), block.Get("source_snapshot"))
			made.scratch = block.Get("type").Surely("SCRATCH") || rule.Is(made.diskType, "local-ssd")
			made.settleSource(block)
			slots = append(slots, made)
		}
		return slots
	})
	return s
}
