package plan

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/plan/internal/eval"
)

// addLeftovers adds the gaps, and the objects that only the state has.
func (p *planner) addLeftovers(to *Plan, result *eval.Result, blocks *blockSet) {
	byBlock, modules := map[string][]int{}, []int{}
	for _, gap := range result.Gaps {
		address, reason := Address(gap.Address), gap.Reason
		if address.Type == "" {
			modules = append(modules, len(to.Gaps))
		} else {
			byBlock[address.Block()], reason = append(byBlock[address.Block()], len(to.Gaps)), address.Block()+": "+reason
		}
		to.Gaps = append(to.Gaps, Gap{Address: address, Reason: reason, Cure: gap.Cure})
	}
	leftovers := slices.DeleteFunc(slices.AppendSeq(slices.Clone(p.state.deposed), maps.Values(p.state.objects)), func(object *stateObject) bool {
		return object.address.Data || object.deposed == "" && p.decisions[object.address] != nil
	})
	slices.SortFunc(leftovers, func(a, b *stateObject) int { return a.address.Compare(b.address) })
	protected := map[string]bool{}
	for _, object := range leftovers {
		name, inGap := object.address.Block(), false
		for _, at := range slices.Concat(byBlock[name], modules) {
			if gap := &to.Gaps[at]; object.deposed == "" && mayHold(gap.Address.Module, object.address.Module) {
				gap.Existing, inGap = true, true
			}
		}
		if inGap {
			continue
		}
		change := p.leftover(object, blocks)
		to.Changes = append(to.Changes, change)
		if block := p.config.Blocks[name]; block != nil && block.PreventDestroy && change.Action == Delete && !protected[name] {
			protected[name] = true
			to.Gaps = append(to.Gaps, Gap{object.address.Resource(), name + ": it would be destroyed, which its prevent_destroy forbids", checkThePlan, true})
		}
	}
	// A data source takes nothing, and what follows from it has gaps of its own.
	to.Gaps = slices.DeleteFunc(to.Gaps, func(gap Gap) bool { return gap.Address.Data })
}

// mayHold reports whether a module instance lies in a module whose keys are in part left out.
func mayHold(outer, instance string) bool {
	pattern, steps := splitSteps(outer), splitSteps(instance)
	return len(steps) >= len(pattern) && slices.EqualFunc(pattern, steps[:len(pattern)], func(wanted, found step) bool {
		return wanted.name == found.name && (wanted.key == "" || wanted.key == found.key)
	})
}

func (p *planner) leftover(object *stateObject, blocks *blockSet) *Change {
	change := &Change{
		Address: object.address, Action: Delete, Deposed: object.deposed, Tainted: object.tainted, Before: Value{object.attributes},
		CreateFirst: object.createFirst || object.deposed != "", Block: blocks.ofLeftover(object), DependedOn: object.dependedOn,
	}
	name := object.address.Block()
	block := p.config.Blocks[name]
	if block != nil {
		change.CreateFirst = change.CreateFirst || block.CreateFirst
	}
	if block != nil && block.Abandon || slices.ContainsFunc(p.config.Removals, func(removal eval.Removal) bool {
		return !removal.Destroy && isWithin(name, removal.From)
	}) {
		change.Action, change.CreateFirst = Forget, false
	}
	return change
}
