package gce

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var planIncomplete = Rule{Kind: rule.PlanIncomplete, Run: checkState, Doc: `
From HCL, the instances, disks and attachments of the state are compared with
the cloud. A real plan would differ if one is gone, or has another machine type,
size or status.`}

func checkState(pass *rule.Pass, asked *demand) {
	for _, instance := range asked.instances {
		// What is destroyed matters only if the plan takes something, for which it makes room.
		makesRoom := asked.taking && instance.Plan.Unrefreshed && destroys(instance)
		switch {
		case !instance.TakenOnTrust() && !makesRoom:
		case instance.Is(diskTypes...):
			confirmDisk(pass, asked.compute, instance)
		case instance.Is(instanceTypes...):
			confirmInstance(pass, asked.compute, instance)
		case instance.Is(attachType) && instance.TakenOnTrust():
			confirmAttachment(pass, asked.compute, instance)
		}
	}
}

// confirm returns the object that the state names, or nil after it has filed the gap.
func confirm[T any](
	pass *rule.Pass, instance *apply.Instance, recorded rule.Fact[link], lookUp func(*apply.Instance, link) rule.Fact[*T],
) *T {
	l, placed := recorded.Get(pass, instance)
	if !placed {
		return nil
	}
	pass.Target(targetAt(l.place))
	found, known := lookUp(instance, l).Get(pass, instance)
	if known && found == nil {
		pass.Unchecked(rule.Gone{Instance: instance}, instance)
	}
	return found
}

func confirmDisk(pass *rule.Pass, c *compute, instance *apply.Instance) {
	found := confirm(pass, instance, c.linkOf(rule.Before(instance), disks), c.disk)
	size := instance.Prior("size").Int()
	if found != nil && size != 0 && size != found.SizeGB {
		pass.Unchecked(rule.Drifted{Instance: instance, Attribute: "size"}, instance)
	}
}

func confirmInstance(pass *rule.Pass, c *compute, instance *apply.Instance) {
	found := confirm(pass, instance, c.linkOf(rule.Before(instance), instances), c.instance)
	if found == nil {
		return
	}
	// Unless it is started, changed or destroyed, an instance may be stopped at will.
	statusMatters := instance.Action.Destroys() || takes(instance) || instance.Prior("desired_status").Text() != ""
	isDetached := func(block apply.Prior) bool { return !holds(found, block.Get("source").Text()) }
	var drifted string
	switch {
	case nameOf(instance.Prior("machine_type").Text()) != found.MachineType:
		drifted = "machine_type"
	case statusMatters && isStopped(instance.Prior("current_status").Text()) != isStopped(found.Status):
		drifted = "current_status"
	case instance.TakenOnTrust() && slices.ContainsFunc(instance.Prior("attached_disk").Items(), isDetached):
		drifted = "attached_disk"
	default:
		return
	}
	pass.Unchecked(rule.Drifted{Instance: instance, Attribute: drifted}, instance)
}

func confirmAttachment(pass *rule.Pass, c *compute, instance *apply.Instance) {
	found := confirm(pass, instance, c.instanceNamedBy(rule.Before(instance)), c.instance)
	if found != nil && !holds(found, instance.Prior("disk").Text()) {
		pass.Unchecked(rule.Gone{Instance: instance}, instance)
	}
}

// holds goes by the name, which is all that the provider keeps of a zonal disk.
func holds(instance *cloud.GCEInstance, source string) bool {
	return slices.ContainsFunc(instance.Disks, func(d cloud.GCEAttachedDisk) bool { return nameOf(d.Source) == nameOf(source) })
}
