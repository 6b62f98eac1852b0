package preflight

import (
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A targeting works out what -target would apply of one plan.
type targeting struct {
	apply     *apply.Apply
	plan      *plan.Plan
	instances []*apply.Instance
	byBlock   map[string][]*apply.Instance
}

func newTargeting(changes *apply.Apply, p *plan.Plan) *targeting {
	t := &targeting{apply: changes, plan: p, byBlock: map[string][]*apply.Instance{}}
	for _, instance := range changes.Instances {
		if instance.Plan == p {
			block := instance.Address.Block()
			t.instances, t.byBlock[block] = append(t.instances, instance), append(t.byBlock[block], instance)
		}
	}
	return t
}

// phases returns a phase and its -target addresses for each stage that has
// anything left to do, and last those of the whole plan.
func (t *targeting) phases(stages [][]*apply.Instance, parallelism int) (phases []apply.Phase, targets [][]string) {
	done := map[*plan.Change]bool{}
	for _, stage := range stages {
		has, named := t.closure(stage, done)
		if len(named) == 0 {
			continue
		}
		phases, targets = append(phases, apply.Phase{Has: has, Parallelism: parallelism}), append(targets, t.addresses(named, done))
		for change := range has {
			done[change] = true
		}
	}
	return append(phases, apply.Phase{Parallelism: parallelism}), append(targets, nil)
}

// closure returns the changes that targeting these carries out, and the
// instances to name for it. -target brings along what a resource depends on. It
// does not bring what must be destroyed before, such as a server's attachments,
// so those are named too.
func (t *targeting) closure(wanted []*apply.Instance, done map[*plan.Change]bool) (has map[*plan.Change]bool, named map[*apply.Instance]bool) {
	has, named = map[*plan.Change]bool{}, map[*apply.Instance]bool{}
	followed := map[*plan.Block]bool{}
	var steps []order.Step
	var pull func(instance *apply.Instance)
	pull = func(instance *apply.Instance) {
		if !done[instance.Change] && !has[instance.Change] {
			has[instance.Change], steps = true, append(steps, instance.Take, instance.Free)
		}
		if !instance.Stays() || followed[instance.Block] {
			return
		}
		followed[instance.Block] = true
		for _, dependency := range instance.Block.DependsOn {
			for _, first := range t.byBlock[dependency.Block] {
				pull(first)
			}
		}
	}
	for len(wanted) > 0 {
		for _, instance := range wanted {
			if !done[instance.Change] {
				named[instance] = true
				pull(instance)
			}
		}
		wanted = nil
		earlier := t.apply.Graph.Ancestors(steps...)
		for _, instance := range t.instances {
			first := instance.Take != order.None && earlier[instance.Take] || instance.Free != order.None && earlier[instance.Free]
			if first && !has[instance.Change] && !done[instance.Change] {
				wanted = append(wanted, instance)
			}
		}
	}
	return has, named
}

// addresses names a whole resource where that takes in no other change.
func (t *targeting) addresses(named map[*apply.Instance]bool, done map[*plan.Change]bool) (addresses []string) {
	partial := map[plan.Address]bool{}
	for _, instance := range t.instances {
		if instance.Action != plan.NoOp && !named[instance] && !done[instance.Change] {
			partial[instance.Address.Resource()] = true
		}
	}
	for _, instance := range t.instances {
		address := instance.Address
		if !partial[address.Resource()] {
			address = address.Resource()
		}
		if text := address.String(); named[instance] && (len(addresses) == 0 || addresses[len(addresses)-1] != text) {
			addresses = append(addresses, text)
		}
	}
	return addresses
}
