package plan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
)

func stateOf(value plan.Value) string {
	switch {
	case value.Hidden():
		return "hidden"
	case value.Pending():
		return "pending"
	case value.Unset():
		return "unset"
	}
	return "known"
}

func withHCL(t *testing.T, p *plan.Plan) *plan.Plan {
	t.Helper()
	joined, err := plan.Load(p.Name, plan.Options{ConfigDir: filepath.Dir(p.Name)})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "notes", joined.Notes, nil)
	return joined
}

func TestDynamicBlocksThatPlanJSONHides(t *testing.T) {
	for _, test := range []struct{ folder, server, block, alone, withHCL string }{
		{"hidden", "dynamic", "network", "hidden", "pending"},
		{"hidden", "none", "network", "hidden", "unset"},
		{"hidden", "both", "network", "pending", "pending"},
		{"hidden", "no_network", "network", "unset", "unset"},
		// The provider never fills in this block, so it cannot have been left out.
		{"hidden", "dynamic", "block_device", "pending", "pending"},
		{"hidden", "dynamic", "availability_zone", "unset", "unset"},
		{"ordinary", "none", "network", "unset", "unset"},
		{"shared", "dynamic", "network", "hidden", "pending"},
	} {
		forBothEngines(t, "dynamic/"+test.folder, func(t *testing.T, p *plan.Plan) {
			address := "openstack_compute_instance_v2." + test.server
			what := strings.Join([]string{test.folder, test.server, test.block}, " ")
			expect(t, what, stateOf(changeAt(t, p, address).After.Get(test.block)), test.alone)
			expect(t, what+" with HCL", stateOf(changeAt(t, withHCL(t, p), address).After.Get(test.block)), test.withHCL)
		})
	}
}

// linksOf lists the links of a value. A guessed one ends in a question mark.
func linksOf(value plan.Value) string {
	var links []string
	for _, link := range value.Links() {
		text := short(link.Address.String())
		if link.Guessed {
			text += "?"
		}
		links = append(links, text)
	}
	return strings.Join(links, " ")
}

func TestOnlyCertainLinksAreNotGuessed(t *testing.T) {
	forBothEngines(t, "guesses", func(t *testing.T, p *plan.Plan) {
		joined := withHCL(t, p)
		for name, want := range map[string][2]string{
			"conditional":       {"single?", "single"},
			"unknown_condition": {"one[0]? single?", "one[0]? single?"},
			"by_index[0]":       {"single?", "single"},
			"first_of_one":      {"one[0]", "one[0]"},
			"first_of_two":      {"two[0] two[1]", "two[0]"},
			"joined":            {"one[0]", "one[0]"},
		} {
			input := func(p *plan.Plan) plan.Value { return changeAt(t, p, "terraform_data."+name).After.Get("input") }
			expect(t, name, [2]string{linksOf(input(p)), linksOf(input(joined))}, want)
		}
	})
}

func TestLinksThatHCLLeavesOpen(t *testing.T) {
	for expression, want := range map[string]string{
		`sort([terraform_data.a.id, "existing"])[0]`:    "a?",
		`try(terraform_data.a.tags["k"], "existing")`:   "a?",
		`try(terraform_data.a.self_link, "")`:           "a",
		`try(terraform_data.a.id, "existing")`:          "a",
		`terraform_data.a.source_vol_id`:                "a?",
		`format("https://%s", terraform_data.a.host)`:   "a",
		`one(compact([terraform_data.a.id, "", null]))`: "a",
	} {
		p := loadFolder(t, folderOf(t, `resource "terraform_data" "a" {}
			resource "terraform_data" "b" { input = `+expression+` }`))
		expect(t, expression, linksOf(changeAt(t, p, "terraform_data.b").After.Get("input")), want)
	}
}

func TestBlocksOfASetArePairedByTheirConstants(t *testing.T) {
	p := planOf(t, `"resource_changes": [
		{"type": "aws_network_interface", "name": "a", "change": {"actions": ["create"], "after": {}}},
		{"type": "aws_network_interface", "name": "b", "change": {"actions": ["create"], "after": {}}},
		{"type": "aws_instance", "name": "i", "change": {"actions": ["create"],
		  "after": {"network_interface": [{"device_index": 0}, {"device_index": 1}]},
		  "after_unknown": {"network_interface": [{"network_interface_id": true}, {"network_interface_id": true}]}}}],
		"configuration": {"root_module": {"resources": [{"type": "aws_instance", "name": "i", "expressions": {
		  "network_interface": [
		    {"device_index": {"constant_value": 1}, "network_interface_id": {"references": ["aws_network_interface.b.id"]}},
		    {"device_index": {"constant_value": 0}, "network_interface_id": {"references": ["aws_network_interface.a.id"]}}
		  ]}}]}}`)
	first := changeAt(t, p, "aws_instance.i").After.Get("network_interface").First()
	expect(t, "link", linksOf(first.Get("network_interface_id")), "aws_network_interface.a")
}

func TestHCLJoinsAPlanWithoutTheFileThatDeclaresItsVariables(t *testing.T) {
	dir := folderOf(t, `resource "terraform_data" "a" { input = var.generated }`)
	text := `{"format_version": "1.2", "variables": {"generated": {"value": "x"}},
		"resource_changes": [
		  {"type": "terraform_data", "name": "a", "change": {"actions": ["create"], "after": {"input": "x"}}}],
		"configuration": {"root_module": {"resources": [{"mode": "managed", "type": "terraform_data", "name": "a"}]}}}`
	p, err := plan.Load("-", plan.Options{Stdin: strings.NewReader(text), ConfigDir: dir})
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "notes", p.Notes, nil)
	expect(t, "line", changeAt(t, p, "terraform_data.a").Block.Line, 1)
}
