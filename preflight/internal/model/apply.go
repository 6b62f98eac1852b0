// Package model is the ground that the rules of all clouds stand on: the
// instances of an apply and their order, and the means to report on them.
package model

import (
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/order"
)

// An Apply is one or more plans that run at once.
type Apply struct {
	Plans []*plan.Plan
	// Instances has every change, plan by plan and in address order.
	Instances []*Instance
	Graph     *order.Graph
}

// An Instance is a change with its place in the order of the apply.
type Instance struct {
	*plan.Change
	Plan *plan.Plan
	// Take is the step that creates or updates it, and Free the one that
	// destroys the old object. Either may be order.None.
	Take, Free order.Step
	// Parallelism is that of the apply which carries out this change.
	Parallelism int

	siblings map[plan.Address]*Instance
}

// A Phase is one apply of a batch. It carries out the changes that it has and
// that no earlier phase had. The last phase has all.
type Phase struct {
	Has         map[*plan.Change]bool
	Parallelism int
}

// NewApply orders the plans' changes. There is at least one phase.
func NewApply(plans []*plan.Plan, phases ...Phase) *Apply {
	a := &Apply{Plans: plans, Graph: &order.Graph{}}
	ends := make([]order.Step, len(phases)+1)
	for i := range ends {
		if ends[i] = order.None; i > 0 && i < len(phases) {
			ends[i] = a.Graph.Add(noFamily)
			a.Graph.Require(ends[i-1], ends[i])
		}
	}
	for _, p := range plans {
		instances := a.addSteps(p)
		orderSteps(a.Graph, instances)
		for _, instance := range instances {
			phase := slices.IndexFunc(phases, func(phase Phase) bool { return phase.Has[instance.Change] })
			if phase < 0 {
				phase = len(phases) - 1
			}
			instance.Parallelism = phases[phase].Parallelism
			for _, step := range [...]order.Step{instance.Take, instance.Free} {
				a.Graph.Require(ends[phase], step)
				a.Graph.Require(step, ends[phase+1])
			}
		}
	}
	a.Graph.Seal()
	return a
}

func (a *Apply) addSteps(p *plan.Plan) []*Instance {
	first := len(a.Instances)
	siblings := make(map[plan.Address]*Instance, len(p.Changes))
	instances := make([]Instance, len(p.Changes))
	family := 0
	for i, change := range p.Changes {
		if i == 0 || p.Changes[i-1].Address.Resource() != change.Address.Resource() {
			family = 2 * (first + i)
		}
		instance := &instances[i]
		*instance = Instance{Change: change, Plan: p, Take: order.None, Free: order.None, siblings: siblings}
		if change.Action.Creates() || change.Action == plan.Update || change.Action == plan.Read {
			instance.Take = a.Graph.Add(family)
		}
		if change.Action.Destroys() {
			instance.Free = a.Graph.Add(family + 1)
		}
		if change.Deposed == "" {
			siblings[change.Address] = instance
		}
		a.Instances = append(a.Instances, instance)
	}
	return a.Instances[first:]
}

// Is reports whether the instance is a managed resource of one of these types.
func (i *Instance) Is(types ...string) bool {
	return !i.Address.Data && slices.Contains(types, i.Address.Type)
}

// Stays reports whether the instance exists once the apply is over.
func (i *Instance) Stays() bool { return i.Action != plan.Delete && i.Action != plan.Forget }

// Freeing returns the step at which the instance lets go of something: its
// destroy, or else its update.
func (i *Instance) Freeing() order.Step {
	if i.Free != order.None {
		return i.Free
	}
	return i.Take
}

// Linked returns the one managed instance of these types that an unknown value
// of this instance comes from, or nil if that cannot be told.
func (i *Instance) Linked(value plan.Value, types ...string) (target *Instance, guessed bool) {
	for _, link := range value.Links() {
		candidate := i.siblings[link.Address]
		if candidate == nil || !candidate.Is(types...) {
			continue
		}
		if target != nil {
			return nil, false
		}
		target, guessed = candidate, link.Guessed
	}
	return target, guessed
}

// Candidates returns every managed instance of these types that an unknown
// value of this instance may come from.
func (i *Instance) Candidates(value plan.Value, types ...string) (candidates []*Instance) {
	for _, link := range value.Links() {
		if candidate := i.siblings[link.Address]; candidate != nil && candidate.Is(types...) {
			candidates = append(candidates, candidate)
		}
	}
	return candidates
}

// AtOnce returns the most of these instances that the apply may create at the
// same moment.
func (a *Apply) AtOnce(instances []*Instance) int {
	member := map[order.Step]*Instance{}
	for _, instance := range instances {
		member[instance.Take] = instance
	}
	// Members with equally many members on their longest way in are unordered.
	depth := make([]int, a.Graph.Len())
	type level struct {
		depth int
		plan  *plan.Plan
	}
	inPlan, together, most := map[level]int{}, map[int]int{}, 0
	for _, step := range a.Graph.Sorted() {
		for _, first := range a.Graph.Before(step) {
			depth[step] = max(depth[step], depth[first])
		}
		if instance := member[step]; instance != nil {
			depth[step]++
			if at := (level{depth[step], instance.Plan}); inPlan[at] < instance.Parallelism {
				inPlan[at]++
				together[at.depth]++
				most = max(most, together[at.depth])
			}
		}
	}
	return most
}
