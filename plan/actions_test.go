package plan_test

import (
	"testing"

	"github.com/tffit/tffit/plan"
)

func TestEveryAction(t *testing.T) {
	type summary struct {
		Name                          string
		Action                        plan.Action
		CreateFirst, Deposed, Tainted bool
	}
	want := []summary{
		{Name: "later", Action: plan.Read},
		{Name: "created", Action: plan.Create},
		{Name: "deleted", Action: plan.Delete},
		{Name: "forgotten", Action: plan.Forget},
		{Name: "half_replaced", Action: plan.Replace, Tainted: true},
		{Name: "half_replaced", Action: plan.Delete, CreateFirst: true, Deposed: true},
		{Name: "imported", Action: plan.NoOp},
		{Name: "kept", Action: plan.NoOp},
		{Name: "new_name", Action: plan.NoOp},
		{Name: "replaced", Action: plan.Replace},
		{Name: "replaced_first[0]", Action: plan.Replace, CreateFirst: true},
		{Name: "replaced_first[1]", Action: plan.Delete, CreateFirst: true},
		{Name: "updated", Action: plan.Update},
	}
	forBothEngines(t, "actions", func(t *testing.T, p *plan.Plan) {
		var got []summary
		for _, c := range p.Changes {
			got = append(got, summary{c.Address.Name + c.Address.Key, c.Action, c.CreateFirst, c.Deposed != "", c.Tainted})
		}
		expect(t, "changes", got, want)
		expect(t, "gaps", p.Gaps, nil)
	})
}

func TestBeforeAndAfter(t *testing.T) {
	forBothEngines(t, "actions", func(t *testing.T, p *plan.Plan) {
		for name, want := range map[string][2]string{
			"created":  {"", "new"},
			"updated":  {"old", "new"},
			"new_name": {"moved", "moved"},
		} {
			change := changeAt(t, p, "terraform_data."+name)
			expect(t, name, [2]string{change.Before.Get("input").Text(), change.After.Get("input").Text()}, want)
		}
		expect(t, "imported id", changeAt(t, p, "terraform_data.imported").After.Get("id").Text(), "outside")
		deleted := changeAt(t, p, "terraform_data.deleted")
		expect(t, "nothing after a delete", deleted.After.Unset(), true)
		expect(t, "dependencies in the state", deleted.DependedOn, []string{"terraform_data.kept"})
	})
}

func TestForgetThenCreateFreesNothing(t *testing.T) {
	for _, actions := range []string{`["forget", "create"]`, `["create", "forget"]`} {
		p := planOf(t, `"resource_changes": [{"type": "a_b", "name": "c",
			"change": {"actions": `+actions+`, "before": {"size": 1}, "after": {"size": 2}}}]`)
		change := changeAt(t, p, "a_b.c")
		expect(t, actions, change.Action, plan.Create)
		expect(t, "nothing before", change.Before.Unset(), true)
	}
}

func TestWhatIsNotUnderstoodIsAGap(t *testing.T) {
	for name, members := range map[string]string{
		"new action": `"resource_changes": [{"type": "a_b", "name": "c", "index": 0, "change": {"actions": ["teleport"]}}]`,
		"no action":  `"resource_changes": [{"type": "a_b", "name": "c", "change": {}}]`,
		"deferred": `"planned_values": {}, "deferred_changes": [
			{"reason": "instance_count_unknown", "resource_change": {"type": "a_b", "name": "c"}}]`,
	} {
		t.Run(name, func(t *testing.T) {
			p := planOf(t, members)
			if len(p.Changes) != 0 || len(p.Gaps) != 1 || p.Gaps[0].Reason == "" || p.Gaps[0].Cure == "" {
				t.Fatalf("got %d changes and gaps %+v, want only a gap with reason and cure", len(p.Changes), p.Gaps)
			}
			expect(t, "address", p.Gaps[0].Address, plan.Address{Type: "a_b", Name: "c"})
		})
	}
}
