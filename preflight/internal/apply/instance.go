package apply

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/order"
)

// An Instance is a change with its place in the order of the apply.
type Instance struct {
	*plan.Change
	Plan *plan.Plan
	// Take is the step that creates or updates it, and Free the one that
	// destroys the old object. Either may be order.None.
	Take, Free order.Step
	// Parallelism is that of the apply which carries out this change.
	Parallelism int

	siblings *siblings
	// peers are the instances of its block that stay in the configuration.
	peers *peers
}

// Is reports whether the instance is a managed resource of one of these types.
func (i *Instance) Is(types ...string) bool {
	return !i.Address.Data && slices.Contains(types, i.Address.Type)
}

// Stays reports whether the instance exists once the apply is over.
func (i *Instance) Stays() bool { return i.Action != plan.Delete && i.Action != plan.Forget }

// Changes reports whether the apply creates, updates or destroys an object for it.
func (i *Instance) Changes() bool {
	return !i.Address.Data && (i.Take != order.None || i.Free != order.None)
}

// Frees reports whether the apply destroys an object for it.
func (i *Instance) Frees() bool { return i.Free != order.None }

// DropRepeatedDestroys is given the instances of one project, account or cluster.
// Where several plans destroy the same object there, only the first frees anything.
func DropRepeatedDestroys(instances []*Instance) {
	type object struct{ resourceType, id string }
	destroyedBy := map[object]*plan.Plan{}
	for _, instance := range instances {
		if !instance.Frees() || instance.ID() == "" {
			continue
		}
		key := object{instance.Address.Type, instance.ID()}
		if destroyedBy[key] == nil {
			destroyedBy[key] = instance.Plan
		} else if destroyedBy[key] != instance.Plan {
			instance.Free = order.None
		}
	}
}

// Freeing returns the step at which the instance lets go of something: its
// destroy, or else its update.
func (i *Instance) Freeing() order.Step {
	if i.Free != order.None {
		return i.Free
	}
	return i.Take
}

// StateInDoubt reports whether the state was not read in full, so that what the
// plan lists as new may exist already.
func (i *Instance) StateInDoubt() bool {
	return i.Plan.StateUnknown || slices.ContainsFunc(i.Plan.Gaps, func(gap plan.Gap) bool { return gap.Existing })
}

// TakenOnTrust reports whether only an unrefreshed state says that the object
// exists. If it is gone, a real plan creates it again.
func (i *Instance) TakenOnTrust() bool {
	return i.Plan.Unrefreshed && (i.Action == plan.NoOp || i.Action == plan.Update)
}

// MayLack reports whether resources of a matching type may be missing from the
// plan's changes.
func MayLack(p *plan.Plan, matches func(resourceType string) bool) bool {
	return slices.ContainsFunc(p.Gaps, func(gap plan.Gap) bool {
		return gap.Address.Type == "" || matches(gap.Address.Type)
	})
}
