package gce

import (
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
	// typeInUse means that it has its machine type already.
	typeInUse bool
	// kind is nil if the machine type could not be told.
	kind *cloud.GCEMachineType
}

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
		if destroys(instance) || instance.Action == plan.Update && takes(instance) {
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
		status := instance.After.Get("desired_status")
		if m.stopped = stopped(textOr(status, before.Get("current_status").Text())); status.Pending() {
			m.unknown, m.cpusUntold = append(m.unknown, "desired_status"), true
		}
		m.typeInUse = m.machineType == was.machineType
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

// resized reports whether an instance that exists is given another machine type.
func (m *machine) resized() bool {
	return !m.old && !m.typeInUse && m.Action == plan.Update && m.Is(instanceTypes...)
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
		if m.prepaid != "" {
			e.check.Skip(m.Instance, m.prepaid)
		}
	}
	m.kind, e.machines = e.machineType(m), append(e.machines, m)
}
