package plan

import (
	"reflect"
	"slices"

	"github.com/tffit/tffit/plan/internal/eval"
	"github.com/tffit/tffit/plan/internal/schema"
)

// A counter finds what lower values of variables do, by evaluating with them.
type counter struct {
	config    *eval.Config
	values    eval.Values
	base      *eval.Result
	changes   []*Change
	newSettle func() func(*eval.Instance) eval.Outcome
	counts    map[string]int
}

// Each variable that is tried costs a few expansions.
const mostCountVariables = 40

// find returns the variables for which a lower value makes fewer instances, and
// sets CountedBy. One that merely reaches a count may be a size, or a port.
func (c *counter) find() map[string]int {
	c.counts = map[string]int{}
	sizes, countedBy, tried := blockSizes(c.base), map[string][]string{}, 0
	for _, name := range c.config.Repeaters() {
		value, is := c.config.Number(c.values, name)
		if !is || tried == mostCountVariables {
			continue
		}
		tried++
		// The last only finds more blocks: a size of 1 is not far from a switch.
		for i, lower := range slices.Compact([]int{value - 1, value / 2, min(1, value/2)}) {
			if i == 2 && c.counts[name] == 0 {
				break
			}
			result, err := c.config.Evaluate(eval.Request{
				Values: c.values.With(map[string]int{name: lower}), Settle: c.newSettle(),
				Only: func(*eval.Instance) bool { return false }, Lenient: true,
			})
			if err != nil || len(result.Gaps) > len(c.base.Gaps) {
				continue
			}
			smaller := blockSizes(result)
			for block, size := range sizes {
				if smaller[block] < size && !slices.Contains(countedBy[block.Name], name) {
					c.counts[name], countedBy[block.Name] = value, append(countedBy[block.Name], name)
				}
			}
		}
	}
	done := map[*Block]bool{}
	for _, change := range c.changes {
		if !done[change.Block] {
			done[change.Block], change.Block.CountedBy = true, countedBy[change.Address.Block()]
		}
	}
	return c.counts
}

func blockSizes(result *eval.Result) map[*eval.Block]int {
	sizes := map[*eval.Block]int{}
	for _, instance := range result.Instances {
		sizes[instance.Block]++
	}
	return sizes
}

func (c *counter) dropped(lowered map[string]int) ([]Address, bool) {
	for name := range lowered {
		if _, known := c.counts[name]; !known {
			return nil, false
		}
	}
	planned := make(map[Address]Action, len(c.changes))
	for _, change := range c.changes {
		if change.Deposed == "" {
			planned[change.Address] = change.Action
		}
	}
	exists := func(instance *eval.Instance) bool {
		return !instance.Address.Data && planned[Address(instance.Address)] != Create
	}
	result, err := c.config.Evaluate(eval.Request{Values: c.values.With(lowered), Settle: c.newSettle(), Only: func(instance *eval.Instance) bool {
		for name := range lowered {
			// Of new instances that index a shrunken resource, the last stands for all.
			if follows, directly := instance.Block.Follows(name); follows && (directly || instance.Last || exists(instance)) {
				return true
			}
		}
		return false
	}})
	if err != nil || len(result.Gaps) > len(c.base.Gaps) {
		return nil, false
	}
	staying := make(map[eval.Address]*eval.Instance, len(result.Instances))
	for _, instance := range result.Instances {
		staying[instance.Address] = instance
	}
	var dropped []Address
	for _, before := range c.base.Instances {
		after := staying[before.Address]
		delete(staying, before.Address)
		if _, listed := planned[Address(before.Address)]; after == nil && listed {
			dropped = append(dropped, Address(before.Address))
		} else if after == nil && !before.Address.Data || after != nil && !alike(before, after, exists(before)) {
			// What is missing from the changes could be destroyed unseen.
			return nil, false
		}
	}
	if len(staying) > 0 {
		return nil, false
	}
	slices.SortFunc(dropped, Address.Compare)
	return dropped, true
}

// alike reports whether the plan's change for an instance still stands.
func alike(before, after *eval.Instance, exists bool) bool {
	switch {
	case after.Arguments == nil || before.Address.Data && after.Doubt == before.Doubt:
		return true
	case after.Doubt != before.Doubt:
		return false
	case exists:
		return reflect.DeepEqual(before.Arguments, after.Arguments)
	case !schema.Describes(before.Address.Type):
		return true
	}
	for _, arguments := range []map[string]any{before.Arguments, after.Arguments} {
		for name := range arguments {
			if !schema.Descriptive(name) && !reflect.DeepEqual(before.Arguments[name], after.Arguments[name]) {
				return false
			}
		}
	}
	return true
}
