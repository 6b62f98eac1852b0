package gce

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// takes reports whether the change can be refused for want of something.
func takes(instance *model.Instance) bool {
	switch {
	case instance.Action != plan.Update:
		return instance.Action.Creates()
	case instance.Is(diskTypes...):
		return instance.Changed("size")
	case instance.Is(groupTypes...):
		return instance.Changed("target_size") || standbyGrows(instance) || listChanged(instance, "version", "instance_template")
	case instance.Is(instanceTypes...):
		return instance.Changed("machine_type") || instance.Changed("desired_status") || bootGrows(instance) ||
			listChanged(instance, "attached_disk", "source", "mode", "device_name") ||
			!addressesKnown(instance, instance.After) || externalAddresses(instance.After) > externalAddresses(instance.Before)
	}
	return false
}

// listChanged reports whether an update adds blocks of a type, removes some, or
// gives one of these arguments a new value.
func listChanged(instance *model.Instance, block string, arguments ...string) bool {
	before, after := instance.Before.Get(block).Items(), instance.After.Get(block).Items()
	if blocksUnknown(instance, instance.After.Get(block)) || len(before) != len(after) {
		return true
	}
	for i := range after {
		for _, argument := range arguments {
			was, is := before[i].Get(argument).Text(), after[i].Get(argument)
			if argument == "mode" && is.Unset() && was == readOnly ||
				is.Pending() || !is.Unset() && nameOf(is.Text()) != nameOf(was) {
				return true
			}
		}
	}
	return false
}

// destroys reports whether the old object leaves the cloud, and not just the state.
func destroys(instance *model.Instance) bool {
	return instance.Action.Destroys() && instance.Before.Get("deletion_policy").Text() != "ABANDON"
}

// blocksUnknown reports whether a list of blocks is not known yet. Plan JSON shows
// a dynamic one as if it were left out, but only a template fills those in.
func blocksUnknown(instance *model.Instance, list plan.Value) bool {
	if instance.Is(fromTemplateType) {
		return list.Pending() && !list.Hidden()
	}
	return !list.Known()
}

func bootSize(object plan.Value) plan.Value {
	return object.Get("boot_disk").First().Get("initialize_params").First().Get("size")
}

// bootGrows reports whether an update may enlarge the boot disk.
func bootGrows(instance *model.Instance) bool {
	before, _ := bootSize(instance.Before).Int()
	after, _ := bootSize(instance.After).Int()
	return instance.Action == plan.Update && (after > before || bootSize(instance.After).Pending())
}

// standbyGrows reports whether a group may gain stopped or suspended members.
func standbyGrows(group *model.Instance) bool {
	return slices.ContainsFunc([]string{"target_stopped_size", "target_suspended_size"}, func(argument string) bool {
		before, _ := group.Before.Get(argument).Int()
		after, _ := group.After.Get(argument).Int()
		return after > before || group.After.Get(argument).Pending()
	})
}
