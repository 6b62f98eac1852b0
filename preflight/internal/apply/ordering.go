package apply

import (
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/order"
)

const noFamily = -1

// An orderer adds the edges of Terraform's apply graph for one plan.
// Dependencies join whole resources, so they pass through joints: that keeps the
// edges linear in the number of instances.
type orderer struct {
	graph  *order.Graph
	blocks map[string][]*Instance
	joints map[joint]order.Step
}

type joint struct {
	kind  jointKind
	block string
	// module is set for a dependency inside one instance of a module.
	module string
}

type jointKind int

const (
	afterTakes jointKind = iota
	afterEarlyFrees
	beforeTakes
	beforeFrees
	beforeLateFrees
)

func orderSteps(graph *order.Graph, instances []*Instance) {
	o := &orderer{graph: graph, blocks: map[string][]*Instance{}, joints: map[joint]order.Step{}}
	names := map[*plan.Block]string{}
	for _, instance := range instances {
		if instance.Take == order.None && instance.Free == order.None {
			continue
		}
		if names[instance.Block] == "" {
			names[instance.Block] = instance.Address.Block()
		}
		o.blocks[names[instance.Block]] = append(o.blocks[names[instance.Block]], instance)
		if instance.CreateFirst {
			graph.Require(instance.Take, instance.Free)
		} else {
			graph.Require(instance.Free, instance.Take)
		}
	}
	for _, instance := range instances {
		if instance.Take != order.None {
			o.orderTake(instance)
		}
		if instance.Free != order.None {
			o.orderFree(instance)
		}
	}
}

// orderTake makes a create or update wait for what it depends on, and for the
// destroys of that, unless create_before_destroy turns those around.
func (o *orderer) orderTake(instance *Instance) {
	dependedOn := instance.DependedOn
	for _, dependency := range instance.Block.DependsOn {
		first := o.single(instance, dependency)
		if first == order.None {
			first = o.joint(afterTakes, instance, dependency.Block)
		}
		o.graph.Require(first, instance.Take)
		if instance.Action == plan.Create {
			dependedOn = append(dependedOn, dependency.Block)
		}
	}
	for _, block := range dependedOn {
		o.graph.Require(o.joint(afterEarlyFrees, instance, block), instance.Take)
		o.graph.Require(instance.Take, o.joint(beforeLateFrees, instance, block))
	}
}

// orderFree destroys an object before what it depended on is destroyed or
// changed. With create_before_destroy, the changes come first.
func (o *orderer) orderFree(instance *Instance) {
	for _, block := range instance.DependedOn {
		o.graph.Require(instance.Free, o.joint(beforeFrees, instance, block))
		if instance.CreateFirst {
			o.graph.Require(o.joint(afterTakes, instance, block), instance.Free)
		} else {
			o.graph.Require(instance.Free, o.joint(beforeTakes, instance, block))
		}
	}
}

// single returns the one step that a reference with a literal key binds to.
func (o *orderer) single(from *Instance, dependency plan.Dependency) order.Step {
	members := o.blocks[dependency.Block]
	if dependency.Key == "" || len(members) == 0 {
		return order.None
	}
	address := members[0].Address
	address.Module = from.Address.Module
	address.Key = dependency.Key
	target := from.siblings.byAddress[address]
	if target != nil && target.Block == members[0].Block {
		return target.Take
	}
	return order.None
}

func (o *orderer) joint(kind jointKind, from *Instance, block string) order.Step {
	members := o.blocks[block]
	if len(members) == 0 || members[0].Block == from.Block {
		return order.None
	}
	key := joint{kind: kind, block: block}
	module := plan.Address{Module: from.Address.Module}
	if module.Module != "" && module.Block() == (plan.Address{Module: members[0].Address.Module}).Block() {
		key.module = module.Module
	}
	if step, made := o.joints[key]; made {
		return step
	}
	step := o.graph.Add(noFamily)
	o.joints[key] = step
	for _, member := range members {
		if key.module != "" && member.Address.Module != key.module {
			continue
		}
		switch {
		case kind == afterTakes:
			o.graph.Require(member.Take, step)
		case kind == afterEarlyFrees && !member.CreateFirst:
			o.graph.Require(member.Free, step)
		case kind == beforeTakes:
			o.graph.Require(step, member.Take)
		case kind == beforeFrees, kind == beforeLateFrees && member.CreateFirst:
			o.graph.Require(step, member.Free)
		}
	}
	return step
}
