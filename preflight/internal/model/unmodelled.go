package model

import "fmt"

// Unmodelled maps resource types to what consumes on their behalf.
type Unmodelled map[string]string

// ByHand is the cure for what tffit does not work out.
const ByHand = "allow for it by hand, and accept it with --allow-unchecked " + NotModelled

// Skip records that an instance takes something by way of another service.
func (c *Check) Skip(instance *Instance, through string) {
	c.Unchecked(NotModelled, fmt.Sprintf("%s consumes through %s, which tffit cannot see into", instance.Address.Resource(), through), ByHand, instance)
}

// Changing returns the instances of these types that may take more, and those
// that may give something back. An update may do either.
func (u Unmodelled) Changing(apply *Apply) (taking, freeing []*Instance) {
	for _, instance := range apply.Instances {
		if u[instance.Address.Type] == "" || instance.Address.Data {
			continue
		}
		reshapes := instance.Reshapes()
		if reshapes || instance.Action.Creates() {
			taking = append(taking, instance)
		}
		if reshapes || instance.Action.Destroys() {
			freeing = append(freeing, instance)
		}
	}
	return taking, freeing
}
