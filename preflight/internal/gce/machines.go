package gce

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A machine is an instance, or those members of a group that share a template,
// as it is before or after the apply.
type machine struct {
	*model.Instance
	link  link
	count int64
	// zones has the zones that it may be in.
	zones []string
	spec
	// old marks what goes. Nothing is reported about it.
	old bool
	// adopts means that it boots from a disk that exists under its name.
	adopts bool
	// kind is nil if the machine type could not be told.
	kind *cloud.GCEMachineType
}

// A spec is what an instance or a template says of a machine.
type spec struct {
	machineType          string
	preemptible, stopped bool
	addresses            int64
	accelerators         map[string]int64
	slots                []slot
	// unknown names the arguments that are not known yet.
	unknown []string
}

// A slot is a disk of a spec: one that it attaches, or one that it makes.
type slot struct {
	// writer is the resource whose argument source is.
	writer *model.Instance
	source plan.Value
	// mode is empty, and kind is unknownMode, if it is not known.
	mode, device                     string
	boot, autoDelete, scratch, force bool
	name, kind, image                string
	size                             int64
	regional                         bool
}

func (s slot) makes() bool { return s.source.Unset() && !s.scratch }

func (e *estate) readMachines() {
	for _, instance := range e.instances {
		switch {
		case instance.Is(groupTypes...):
			e.readGroup(instance)
		case instance.Is(instanceTypes...):
			e.readInstance(instance)
		}
	}
}

func (e *estate) readInstance(instance *model.Instance) {
	if old, missing := e.linkOf(instance, instance.Before, "instances"); instance.Action != plan.Create && missing == "" {
		e.oldMachines[old] = instance
		if instance.Action.Destroys() || takes(instance) {
			m := &machine{Instance: instance, link: old, count: 1, old: true, spec: instanceSpec(instance, instance.Before)}
			m.stopped = stopped(instance.Before.Get("current_status").Text())
			e.add(m)
		}
	}
	if !takes(instance) {
		return
	}
	l, found := e.locate(instance, "instances")
	if !found {
		return
	}
	m := &machine{Instance: instance, link: l, count: 1, spec: instanceSpec(instance, instance.After)}
	switch before := instance.Before; {
	case instance.Action == plan.Update:
		was := instanceSpec(instance, before)
		// These cannot change in place, and HCL may leave them to a template.
		m.preemptible, m.accelerators = was.preemptible, was.accelerators
		m.machineType = textOr(instance.After.Get("machine_type"), was.machineType)
		m.stopped = stopped(textOr(instance.After.Get("desired_status"), before.Get("current_status").Text()))
	case instance.Is(fromTemplateType):
		template, told := e.template(m, instance.After.Get("source_instance_template"), "source_instance_template")
		if !told {
			return
		}
		m.spec = template.overridden(m.spec, instance.After)
	}
	e.machineOf[instance], e.changedMachines[l] = m, m
	e.add(m)
}

// A stopped instance draws on no quota of CPUs.
func stopped(status string) bool { return status == "TERMINATED" || status == "SUSPENDED" }

func (e *estate) add(m *machine) {
	if m.link.zonal() {
		m.zones = []string{m.link.location}
	}
	if !m.old {
		for _, argument := range m.unknown {
			e.check.Unknown(model.QuotaExceeded, m.Instance, argument)
		}
	}
	m.kind, e.machines = e.machineType(m), append(e.machines, m)
}

func externalAddresses(object plan.Value) (count int64) {
	for _, nic := range object.Get("network_interface").Items() {
		count += int64(len(nic.Get("access_config").Items()))
	}
	return count
}

// commonSpec reads what instances and templates write alike.
func commonSpec(object plan.Value, diskBlocks ...string) spec {
	scheduling := object.Get("scheduling").First()
	s := spec{
		machineType: nameOf(object.Get("machine_type").Text()), addresses: externalAddresses(object), accelerators: map[string]int64{},
		preemptible: scheduling.Get("preemptible").True() || scheduling.Get("provisioning_model").Text() == "SPOT",
	}
	for _, argument := range append(diskBlocks, "machine_type", "network_interface", "guest_accelerator") {
		if value := object.Get(argument); value.Pending() && !value.Hidden() {
			s.unknown = append(s.unknown, argument)
		}
	}
	for _, gpu := range object.Get("guest_accelerator").Items() {
		count, known := gpu.Get("count").Int()
		if s.accelerators[nameOf(gpu.Get("type").Text())] += count; !known {
			s.unknown = append(s.unknown, "guest_accelerator.count")
		}
	}
	return s
}

func readSlot(writer *model.Instance, block plan.Value) slot {
	s := slot{
		writer: writer, source: block.Get("source"), mode: textOr(block.Get("mode"), readWrite),
		device: block.Get("device_name").Text(), force: block.Get("force_attach").True(),
	}
	if block.Get("mode").Hidden() {
		s.mode = readWrite
	}
	return s
}

// describe fills in the disk that a slot makes.
func (s *slot) describe(block plan.Value, kind, size, image, snapshot string) {
	s.kind, s.image = nameOf(block.Get(kind).Text()), origin(block.Get(image), block.Get(snapshot))
	if block.Get(kind).Pending() && !block.Get(kind).Hidden() {
		s.kind = unknownMode
	}
	if s.size, _ = block.Get(size).Int(); block.Get(size).Pending() && !block.Get(size).Hidden() {
		s.image = ""
	}
	// Inside a dynamic block, a source that is left out looks like one not known yet.
	if s.source.Hidden() && (s.size > 0 || s.image != "") {
		s.source = plan.Value{}
	}
}

// blocks also reads a lone block as a list of one, since a remedy can write no list.
func blocks(value plan.Value) []plan.Value {
	if len(value.Keys()) > 0 {
		return []plan.Value{value}
	}
	return value.Items()
}

func instanceSpec(instance *model.Instance, object plan.Value) spec {
	s := commonSpec(object, "boot_disk", "attached_disk", "scratch_disk")
	for _, block := range object.Get("boot_disk").Items() {
		boot, made := readSlot(instance, block), block.Get("initialize_params").First()
		boot.boot, boot.autoDelete = true, textOr(block.Get("auto_delete"), "true") == "true"
		boot.describe(made, "type", "size", "image", "snapshot")
		boot.regional = len(made.Get("replica_zones").Items()) > 0
		s.slots = append(s.slots, boot)
	}
	for _, block := range blocks(object.Get("attached_disk")) {
		s.slots = append(s.slots, readSlot(instance, block))
	}
	for _, block := range object.Get("scratch_disk").Items() {
		size, _ := block.Get("size").Int()
		s.slots = append(s.slots, slot{scratch: true, size: size, device: block.Get("device_name").Text()})
	}
	return s
}

// overridden returns a template's spec with what an instance sets in its place.
func (s spec) overridden(own spec, object plan.Value) spec {
	sets := func(block string) bool { return len(object.Get(block).Items()) > 0 }
	s.machineType, s.unknown = cmp.Or(own.machineType, s.machineType), slices.Concat(s.unknown, own.unknown)
	if sets("network_interface") {
		s.addresses = own.addresses
	}
	if sets("scheduling") {
		s.preemptible = own.preemptible
	}
	if sets("guest_accelerator") {
		s.accelerators = own.accelerators
	}
	s.slots = append(slices.DeleteFunc(slices.Clone(s.slots), func(d slot) bool {
		return d.boot && sets("boot_disk") || d.scratch && sets("scratch_disk") || !d.boot && !d.scratch && sets("attached_disk")
	}), own.slots...)
	return s
}
