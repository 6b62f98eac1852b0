package gce

import (
	"cmp"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A spec is what an instance or a template says of a machine.
type spec struct {
	machineType          string
	preemptible, stopped bool
	addresses            int64
	accelerators         map[string]int64
	slots                []slot
	// prepaid is as the function of that name says.
	prepaid string
	// cpusUntold means that it is not known whether, or from which quota, it takes CPUs.
	cpusUntold bool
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
	regional, deviceUnknown          bool
	// guessed means that a dynamic block hides whether it gives the size or the type.
	guessed bool
}

func (s slot) makes() bool { return s.source.Unset() && !s.scratch }

func externalAddresses(object plan.Value) (count int64) {
	for _, nic := range object.Get("network_interface").Items() {
		count += int64(len(nic.Get("access_config").Items()))
	}
	return count
}

func addressesKnown(instance *model.Instance, object plan.Value) bool {
	nics := object.Get("network_interface")
	return !blocksUnknown(instance, nics) &&
		!slices.ContainsFunc(nics.Items(), func(nic plan.Value) bool { return blocksUnknown(instance, nic.Get("access_config")) })
}

// given reports whether the configuration surely gives a value that is not known yet.
func given(value plan.Value) bool { return value.Pending() && !value.Hidden() }

// commonSpec reads what instances and templates write alike.
func commonSpec(instance *model.Instance, object plan.Value, diskBlocks ...string) spec {
	scheduling := object.Get("scheduling").First()
	s := spec{
		machineType: nameOf(object.Get("machine_type").Text()), addresses: externalAddresses(object), accelerators: map[string]int64{},
		preemptible: scheduling.Get("preemptible").True() || scheduling.Get("provisioning_model").Text() == "SPOT",
	}
	for _, block := range diskBlocks {
		if blocksUnknown(instance, object.Get(block)) {
			s.unknown = append(s.unknown, block)
		}
	}
	if !addressesKnown(instance, object) {
		s.unknown = append(s.unknown, "network_interface")
	}
	for _, argument := range []string{"machine_type", "guest_accelerator"} {
		if given(object.Get(argument)) {
			s.unknown = append(s.unknown, argument)
		}
	}
	if s.prepaid = prepaid(object); given(scheduling.Get("preemptible")) || given(scheduling.Get("provisioning_model")) {
		s.unknown, s.cpusUntold = append(s.unknown, "scheduling"), true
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
	s.deviceUnknown = given(block.Get("device_name"))
	return s
}

// describe fills in the disk that a slot makes.
func (s *slot) describe(block plan.Value, kind, size, image, snapshot string) {
	s.kind, s.image = nameOf(block.Get(kind).Text()), origin(block.Get(image), block.Get(snapshot))
	if given(block.Get(kind)) {
		s.kind = unknownMode
	}
	if s.size, _ = block.Get(size).Int(); given(block.Get(size)) {
		s.image = ""
	}
	s.guessed = block.Get(kind).Hidden() || block.Get(size).Hidden()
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
	s := commonSpec(instance, object, "boot_disk", "attached_disk", "scratch_disk")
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
	s.prepaid, s.cpusUntold = cmp.Or(own.prepaid, s.prepaid), own.cpusUntold || s.cpusUntold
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
