package model

import "fmt"

// StateCure is the cure for what StateInDoubt leaves unchecked.
const StateCure = "check a plan instead, or give the state with --state"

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
