package plan

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/tffit/tffit/plan/internal/eval"
	"github.com/tffit/tffit/plan/internal/schema"
)

const checkThePlan = "check the plan instead: tffit plan"

// A planner does a provider's part in one evaluation: it decides each action.
type planner struct {
	*folder
	answers   answers
	decisions map[Address]*decision
	// read holds what data sources gave, by type and id.
	read map[[2]string]map[string]any
}

type decision struct {
	// action is empty for a data source that has been read, and if untold is set.
	action        Action
	before, after map[string]any
	// untold says why the action cannot be told.
	untold string
}

func newPlanner(f *folder, known answers) *planner {
	return &planner{f, known, map[Address]*decision{}, map[[2]string]map[string]any{}}
}

func (p *planner) settle(instance *eval.Instance) eval.Outcome {
	d := &decision{after: instance.Arguments}
	if p.decisions[Address(instance.Address)] = d; instance.Address.Data {
		return p.settleRead(instance, d)
	}
	switch object := p.state.objects[Address(instance.Address)]; {
	case object != nil:
		d.before = object.attributes
		p.compare(instance, d, object.tainted)
	case instance.ImportID != nil:
		return p.settleImport(instance, d)
	default:
		d.action = Create
	}
	return d.outcome()
}

func (d *decision) outcome() eval.Outcome {
	switch {
	case d.untold != "":
		return eval.Outcome{Doubtful: true}
	case d.action.Creates():
		return eval.Outcome{Changing: true}
	}
	return eval.Outcome{Attributes: d.after, Complete: true, Changing: d.action != NoOp}
}

func (p *planner) settleRead(instance *eval.Instance, d *decision) eval.Outcome {
	address := Address(instance.Address)
	atApply := instance.Deferred || len(instance.Late) > 0 || anyUnknown(instance.Arguments, func(u eval.Unknown) bool { return u.AtApply })
	attributes, answered := p.answers.to(address, imported(instance.Arguments))
	if !answered || atApply {
		d.action = Read
	}
	outcome := eval.Outcome{Attributes: attributes, Doubtful: answered || !atApply, Late: atApply}
	// What the state has of any other data source may be stale, so it stays unknown.
	stored := p.state.objects[address]
	if stored != nil && !atApply && schema.SameResult(address.Type, stored.attributes, instance.Arguments) {
		d.action = ""
		outcome = eval.Outcome{Attributes: stored.attributes, Complete: true}
	}
	if id, is := attributes["id"].(string); is {
		p.read[[2]string{address.Type, id}] = outcome.Attributes
	}
	return outcome
}

func anyUnknown(value any, test func(eval.Unknown) bool) bool {
	switch value := value.(type) {
	case eval.Unknown:
		return test(value)
	case map[string]any:
		return anyUnknown(slices.Collect(maps.Values(value)), test)
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return anyUnknown(item, test) })
	}
	return false
}

// settleImport can compare the object with its block only if a data source read it.
func (p *planner) settleImport(instance *eval.Instance, d *decision) eval.Outcome {
	id, known := instance.ImportID.(string)
	d.before = p.read[[2]string{instance.Address.Type, id}]
	if d.before != nil && !slices.ContainsFunc(slices.Collect(maps.Keys(instance.Arguments)), func(name string) bool {
		_, read := d.before[name]
		return !read && !schema.Descriptive(name)
	}) {
		p.compare(instance, d, false)
		outcome := d.outcome()
		outcome.Complete, outcome.Doubtful = false, !d.action.Creates()
		return outcome
	}
	d.untold = "it is imported, and only the provider can compare it with its block"
	if !known {
		return d.outcome()
	}
	return eval.Outcome{Attributes: map[string]any{"id": id}, Doubtful: true}
}

func (p *planner) compare(instance *eval.Instance, d *decision, tainted bool) {
	arguments, late := instance.Arguments, instance.Late
	for _, path := range instance.Block.IgnoreChanges {
		arguments, _ = keep(arguments, d.before, path).(map[string]any)
		late = slices.DeleteFunc(slices.Clone(late), func(name string) bool { return len(path) == 0 || path[0] == name })
	}
	diff := schema.Compare(instance.Address.Type, d.before, arguments, late)
	triggered, untold := p.triggered(instance)
	switch {
	case tainted || triggered || diff.Effect == schema.Replaces:
		d.action = Replace
	case untold:
		d.untold = "whether its replace_triggered_by fires cannot be told"
	case diff.Effect == schema.Unknown:
		d.untold = "it exists, and whether " + diff.Cause + " changes or replaces it cannot be told without the provider"
	case diff.Effect == schema.InPlace:
		d.action, d.after = Update, diff.After
	default:
		d.action, d.after = NoOp, d.before
	}
}

// keep returns what is written, but with the stored value at a path.
func keep(written, stored any, path []string) any {
	if len(path) == 0 {
		return stored
	}
	if list, is := written.([]any); is {
		index, err := strconv.Atoi(path[0])
		if old, _ := stored.([]any); err == nil && index >= 0 && index < min(len(list), len(old)) {
			list = slices.Clone(list)
			list[index] = keep(list[index], old[index], path[1:])
		}
		return list
	}
	if _, is := written.(map[string]any); is || written == nil && len(path) == 1 {
		object := Value{written}
		return object.With(path[0], Value{keep(object.Get(path[0]).raw, Value{stored}.Get(path[0]).raw, path[1:])}).raw
	}
	return written
}

func (p *planner) triggered(instance *eval.Instance) (triggered, untold bool) {
	for _, trigger := range instance.Triggers {
		d, name := p.decisions[Address(trigger.Address)], trigger.Attribute
		switch {
		case d.untold != "":
			untold = true
		case d.action != Update && d.action != Replace:
		case name == "" || !reflect.DeepEqual(d.before[name], d.after[name]):
			return true, false
		}
	}
	return false, untold
}

func (p *planner) addInstances(to *Plan, result *eval.Result, blocks *blockSet) {
	gaps := map[Gap]bool{}
	addGap := func(address Address, reason, cure string, existing bool) {
		resource := address.Resource()
		if gap := (Gap{resource, fmt.Sprintf("%s: %s", resource.Block(), reason), cure, existing}); !gaps[gap] {
			gaps[gap], to.Gaps = true, append(to.Gaps, gap)
		}
	}
	for _, instance := range result.Instances {
		address := Address(instance.Address)
		d := p.decisions[address]
		switch {
		case instance.Doubt.Reason != "" && d.action != NoOp:
			addGap(address, instance.Doubt.Reason, instance.Doubt.Cure, d.untold != "")
		case d.untold != "":
			addGap(address, d.untold, checkThePlan, true)
		case d.action == Replace && instance.Block.PreventDestroy:
			addGap(address, "it would be replaced, which its prevent_destroy forbids", checkThePlan, true)
		}
		if d.action == "" {
			continue
		}
		change := &Change{Address: address, Action: d.action, Block: blocks.of(instance)}
		if d.action == NoOp {
			change.After.raw = d.before
		} else {
			change.After.raw = imported(d.after)
		}
		if d.action == Replace && instance.Block.Abandon {
			change.Action = Create
		} else if d.before != nil {
			change.Before.raw, change.CreateFirst = d.before, d.action == Replace && instance.Block.CreateFirst
			change.DependedOn = blocks.ancestorsOf(instance.Block)
			if object := p.state.objects[address]; object != nil {
				change.Tainted, change.DependedOn = object.tainted, merged(object.dependedOn, change.DependedOn)
			}
		}
		to.Changes = append(to.Changes, change)
	}
}

func merged(a, b []string) []string {
	all := slices.Concat(a, b)
	slices.Sort(all)
	return slices.Compact(all)
}
