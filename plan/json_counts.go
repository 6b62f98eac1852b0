package plan

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"
)

// A countOrigin is what plan JSON shows of a count or for_each expression.
type countOrigin struct {
	// variables are the root variables that it refers to.
	variables []string
	// sole means that it refers to one of them and to nothing else.
	sole bool
	// opaque means that it refers to something that may hide a variable.
	opaque bool
}

func (c *jsonConfig) countOrigin(expression *tfjson.Expression, module *jsonModule) countOrigin {
	var found countOrigin
	references := c.references(expression)
	for _, ref := range references {
		switch {
		case ref.kind == toVariable && module.parent == nil:
			found.variables = append(found.variables, ref.name)
			found.sole = len(references) == 1 && len(ref.attributes) == 0 && ref.key == ""
		case ref.kind == toVariable:
			outer := c.countOrigin(module.call.Expressions[ref.name], module.parent)
			found.variables = append(found.variables, outer.variables...)
			found.sole, found.opaque = outer.sole && len(references) == 1, found.opaque || outer.opaque
		case ref.kind != toOther:
			found.opaque = true
		}
	}
	return found
}

// A repetition is one count or for_each on the way to an instance.
type repetition struct {
	countOrigin
	// parent identifies the repeated thing, and key is the instance's own.
	parent, key string
}

func (c *jsonConfig) repetitions(address Address) []repetition {
	resource, written := c.resources[address.Block()]
	if !written {
		return nil
	}
	var found []repetition
	add := func(count, forEach *tfjson.Expression, module *jsonModule, parent, key string) {
		if count != nil {
			found = append(found, repetition{c.countOrigin(count, module), parent, key})
		} else if forEach != nil {
			origin := c.countOrigin(forEach, module)
			origin.sole = false
			found = append(found, repetition{origin, parent, key})
		}
	}
	add(resource.CountExpression, resource.ForEachExpression, resource.module, address.Resource().String(), address.Key)
	instance := address.Module
	for module := resource.module; module.parent != nil; module = module.parent {
		parent, name, key := lastModuleStep(instance)
		add(module.call.CountExpression, module.call.ForEachExpression, module.parent, childModule(parent, name, ""), key)
		instance = parent
	}
	return found
}

// counts finds the variables that set counts. The JSON drops arithmetic, so a
// variable qualifies only if every count that names it equals its value.
func (c *jsonConfig) counts(changes []*Change) (map[string]int, func(map[string]int) ([]Address, bool)) {
	paths := map[*Change][]repetition{}
	sizes := map[string]int{}
	for _, change := range changes {
		if change.Action == Delete || change.Action == Forget {
			continue
		}
		paths[change] = c.repetitions(change.Address)
		for _, step := range paths[change] {
			if index, counted := keyIndex(step.key); counted {
				sizes[step.parent] = max(sizes[step.parent], index+1)
			}
		}
	}
	counts, unclear, hiddenExisting := map[string]int{}, map[string]bool{}, false
	for change, path := range paths {
		for _, step := range path {
			hiddenExisting = hiddenExisting || step.opaque && change.Action != Create && !change.Address.Data
			for _, name := range step.variables {
				value, isNumber := Value{c.doc.Variables[name].Value}.Int()
				counts[name] = int(value)
				unclear[name] = unclear[name] || !isNumber || !step.sole || sizes[step.parent] != int(value)
			}
		}
	}
	// Through a local, a variable could also set the count of something that
	// exists, and lowering it would then destroy that unseen.
	for name := range counts {
		if unclear[name] || hiddenExisting {
			delete(counts, name)
		}
	}
	for _, change := range changes {
		for _, step := range paths[change] {
			if step.sole && counts[step.variables[0]] > 0 && !slices.Contains(change.Block.CountedBy, step.variables[0]) {
				change.Block.CountedBy = append(change.Block.CountedBy, step.variables[0])
			}
		}
	}
	return counts, func(lowered map[string]int) ([]Address, bool) {
		for name := range lowered {
			if _, known := counts[name]; !known {
				return nil, false
			}
		}
		var dropped []Address
		for _, change := range changes {
			if slices.ContainsFunc(paths[change], func(step repetition) bool { return step.beyond(lowered) }) {
				dropped = append(dropped, change.Address)
			}
		}
		return dropped, true
	}
}

func (r repetition) beyond(counts map[string]int) bool {
	if !r.sole {
		return false
	}
	count, lowered := counts[r.variables[0]]
	index, _ := keyIndex(r.key)
	return lowered && index >= count
}
