package model

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
)

// StateInDoubt reports whether what exists may be this plan's own, so that a
// shortage could come from counting it twice.
func (i *Instance) StateInDoubt() bool {
	return i.Plan.StateUnknown || slices.ContainsFunc(i.Plan.Gaps, func(gap plan.Gap) bool { return gap.Existing })
}

// StateCure is the cure for what StateInDoubt leaves unchecked.
const StateCure = "check a plan instead, or give the state with --state"

// TakenOnTrust reports whether only an unrefreshed state says that the object
// exists. If it is gone, a real plan creates it again.
func (i *Instance) TakenOnTrust() bool {
	return i.Plan.Unrefreshed && (i.Action == plan.NoOp || i.Action == plan.Update)
}

const refreshCure = "check a plan instead, or refresh the state first"

// Confirm reports whether the cloud has an object that an unrefreshed state
// names, and records the gap if not. What names the section, as in "the volumes".
func (c *Check) Confirm(instance *Instance, section Section, what string, found bool) bool {
	if !c.ReadableOr(section, PlanIncomplete, what+" that the state names", "check a plan instead", instance) {
		return false
	}
	if !found {
		c.Gone(instance)
	}
	return found
}

// Gone records that the cloud lacks an object which an unrefreshed state names.
func (c *Check) Gone(instance *Instance) {
	outcome := "a real plan would create it again"
	if instance.Action.Destroys() {
		outcome = "destroying it frees nothing"
	}
	c.Unchecked(PlanIncomplete, fmt.Sprintf("the state holds %s, but the cloud does not, so %s", instance.Address.Resource(), outcome),
		refreshCure, instance)
}

// Drifted records that an unrefreshed state is wrong about an attribute which
// bears on what the object takes.
func (c *Check) Drifted(instance *Instance, attribute string) {
	c.Unchecked(PlanIncomplete, fmt.Sprintf("%s of %s is not in the cloud what it is in the state, so a real plan would differ",
		attribute, instance.Address.Resource()), refreshCure, instance)
}

// TrustGroup records that a group of machines is not compared with the cloud.
func (c *Check) TrustGroup(group *Instance) {
	c.Assume(fmt.Sprintf("%s exists at the size that the unrefreshed state gives", group.Address.Block()))
}

// MayLack reports whether resources of a matching type may be missing from the
// plan's changes.
func MayLack(p *plan.Plan, matches func(resourceType string) bool) bool {
	return slices.ContainsFunc(p.Gaps, func(gap plan.Gap) bool { return gap.Address.Type == "" || matches(gap.Address.Type) })
}
