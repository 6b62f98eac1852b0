package plan_test

import (
	"testing"

	"github.com/tffit/tffit/plan"
)

// resolved answers each data source that has a name with the id "id-of-NAME".
func resolved(t *testing.T, p *plan.Plan) *plan.Plan {
	t.Helper()
	answered, err := p.Resolve(func(read *plan.Change) (map[string]any, bool) {
		name := read.After.Get("name").Text()
		return map[string]any{"id": "id-of-" + name, "size": 2.0}, name != ""
	})
	if err != nil {
		t.Fatal(err)
	}
	return answered
}

func TestAnswersUnlockReadsAndCounts(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		data "x_y" "first" { name = "a" }
		data "x_y" "second" { name = data.x_y.first.id }
		resource "x_z" "r" {
		  count = data.x_y.second.size
		  v     = [data.x_y.second.id, data.x_y.second.unanswered]
		}`))
	answered := resolved(t, p)
	expect(t, "before", summaryOf(p), []string{"read data.x_y.first", "read data.x_y.second", "gap x_z.r existing=false"})
	expect(t, "after", summaryOf(answered), []string{"create x_z.r[0]", "create x_z.r[1]"})
	values := answered.Changes[0].After.Get("v").Items()
	expect(t, "values", []any{values[0].Text(), values[1].Pending()}, []any{"id-of-id-of-a", true})
	expect(t, "nothing is left to answer", resolved(t, answered) == answered, true)
}

func TestDataSourcesOfWhatExists(t *testing.T) {
	const volume = "\n" + `resource "openstack_blockstorage_volume_v3" "v" { image_id = data.x_y.d.id }`
	for name, test := range map[string]struct{ data, stored, unanswered, answered string }{
		"same":            {`data "x_y" "d" { name = "a" }`, "id-of-a", "gap", "no-op"},
		"stale":           {`data "x_y" "d" { name = "a" }`, "older", "gap", "replace"},
		"other arguments": {`data "x_y" "d" { name = "b" }`, "id-of-a", "gap", "replace"},
		// A real plan cannot know that the id will be the same.
		"deferred": {"resource \"x_z\" \"new\" {}\ndata \"x_y\" \"d\" {\nname = \"a\"\ndepends_on = [x_z.new]\n}", "id-of-a", "replace", "replace"},
	} {
		p := loadFolder(t, folderOf(t, test.data+volume, "terraform.tfstate", rawState(
			"data.x_y.d", `{"name": "a", "id": "`+test.stored+`"}`, "openstack_blockstorage_volume_v3.v", `{"image_id": "`+test.stored+`"}`)))
		action := func(p *plan.Plan) string {
			if len(p.Gaps) > 0 {
				return "gap"
			}
			return string(changeAt(t, p, "openstack_blockstorage_volume_v3.v").Action)
		}
		expect(t, name, []string{action(p), action(resolved(t, p))}, []string{test.unanswered, test.answered})
	}
}

func TestWhatTheApplyMakesIsNotLookedUp(t *testing.T) {
	p := resolved(t, loadFolder(t, folderOf(t, `
		resource "x_y" "made" { name = "a" }
		data "x_y" "d" { name = x_y.made.name }
		resource "x_z" "r" { v = data.x_y.d.id }`)))
	expect(t, "pending", changeAt(t, p, "x_z.r").After.Get("v").Pending(), true)
}

func TestDeferredReadsOfAPlan(t *testing.T) {
	const document = `{"format_version": "1.2", "resource_changes": [
		{"mode": "data", "type": "x_y", "name": "d", "change": {"actions": ["read"], "after": {"name": "a"}, "after_unknown": {"id": true, "size": true}}},
		{"mode": "managed", "type": "x_z", "name": "r", "change": {"actions": ["create"], "after": {}, "after_unknown": {"of": true, "size": true}}}],
		"configuration": {"root_module": {"resources": [
		{"mode": "data", "type": "x_y", "name": "d", "expressions": {"name": {"constant_value": "a"}}},
		{"mode": "managed", "type": "x_z", "name": "r", "expressions": {
		  "of": {"references": ["data.x_y.d.id", "data.x_y.d"]}, "size": {"references": ["data.x_y.d.size", "data.x_y.d"]}}}]}}}`
	dir := folderOf(t, `
		data "x_y" "d" { name = "a" }
		resource "x_z" "r" {
		  of   = data.x_y.d.id
		  size = data.x_y.d.size + 10
		}`, "plan.json", document)
	for configDir, want := range map[string]string{"": "id-of-a ", dir: "id-of-a 12"} {
		p, err := plan.Load(dir+"/plan.json", plan.Options{ConfigDir: configDir})
		if err != nil {
			t.Fatal(err)
		}
		after := changeAt(t, resolved(t, p), "x_z.r").After
		expect(t, "values", after.Get("of").Text()+" "+after.Get("size").Text(), want)
		expect(t, "the original", changeAt(t, p, "x_z.r").After.Get("of").Pending(), true)
	}
}
