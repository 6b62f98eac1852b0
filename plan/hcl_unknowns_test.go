package plan_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
)

func TestUnknownsDoNotSettleACount(t *testing.T) {
	const counted = `resource "x_y" "z" { count = %s }` + "\n"
	const gap = "gap module.m.x_y.z existing=false"
	for name, c := range map[string]struct{ given, kind, count, want string }{
		"an attribute that only the provider has": {"x_y.a", "object({size = optional(number, 0)})", "var.v.size", gap},
		"one with no default":                     {"x_y.a", "object({size = optional(number)})", "var.v.size == null ? 0 : 1", gap},
		"one inside a collection":                 {"{k = [x_y.a]}", "map(list(object({size = optional(number, 0)})))", "var.v.k[0].size", gap},
		"one that is written":                     {"x_y.a", "object({n = optional(number, 0), size = optional(number)})", "var.v.n", "create module.m.x_y.z[0]"},
		"one that an object lacks":                {"{id = x_y.a.id}", "object({id = string, size = optional(number, 1)})", "var.v.size", "create module.m.x_y.z[0]"},
		"a key of an unknown map":                 {"x_y.a.tags", "map(string)", `can(var.v["k"]) ? 0 : 1`, gap},
		"an id is there":                          {"x_y.a", "any", `can(var.v.id) ? 1 : 0`, "create module.m.x_y.z[0]"},
	} {
		p := loadFolder(t, folderOf(t, `resource "x_y" "a" { n = 1 }`+"\nmodule \"m\" {\nsource = \"./m\"\nv = "+c.given+"\n}",
			"m/main.tf", fmt.Sprintf(counted+`variable "v" { type = %s }`, c.count, c.kind)))
		expect(t, name, summaryOf(p), []string{"create x_y.a", c.want})
	}
}

func TestAModuleThatChangedSinceInitIsAGap(t *testing.T) {
	const registry, git = "registry.example/team/nodes/any", "git::https://git.example/team/nodes.git//pool?ref=v1.2.0"
	for _, c := range []struct {
		source, version, installed string
		current                    bool
	}{
		{"team/nodes/any", "1.2.0", registry, true},
		{"team/nodes/any", "~> 1.0", registry, true},
		{"team/nodes/any", ">= 1.0, < 2.0", registry, true},
		{"team/nodes/any", "1.3.0", registry, false},
		{"team/nodes/any", "~> 2.0", registry, false},
		{"team/disks/any", "1.2.0", registry, false},
		{"git.example/team/nodes//pool?ref=v1.2.0", "", git, true},
		{"git.example/team/nodes//pool?ref=v2.0.0", "", git, false},
		{"git.example/team/nodes//other?ref=v1.2.0", "", git, false},
	} {
		p := loadFolder(t, folderOf(t, fmt.Sprintf("module \"m\" {\nsource = %q\nversion = %q\n}", c.source, c.version), "vendor/main.tf", `resource "x_y" "z" {}`,
			".terraform/modules/modules.json", fmt.Sprintf(`{"Modules": [{"Key": "m", "Source": %q, "Version": "1.2.0", "Dir": "vendor"}]}`, c.installed)))
		expect(t, c.source+" "+c.version, summaryOf(p), []string{map[bool]string{true: "create module.m.x_y.z", false: "gap module.m existing=false"}[c.current]})
	}
}

func TestTheWorkspaceOfACloudBlock(t *testing.T) {
	t.Setenv("TF_WORKSPACE", "")
	p := loadFolder(t, folderOf(t, `resource "x_y" "z" { count = terraform.workspace == "prod" ? 1 : 0 }
		terraform {
		  cloud {
		    workspaces { name = "prod" }
		  }
		}`))
	expect(t, "plan", summaryOf(p), []string{"create x_y.z[0]"})
}

func TestValuesThatMayBeOtherAreNoted(t *testing.T) {
	const main = `variable "n" { default = 0 }
		resource "x_y" "z" { count = var.n }`
	notes := func(p *plan.Plan) string { return strings.Join(p.Notes, "\n") }
	expectText(t, notes(loadFolder(t, folderOf(t, main, "prod.tfvars", "n = 9"))), "only -var-file would read prod.tfvars")
	expect(t, "notes once all is given", notes(loadFolder(t, folderOf(t, main, "prod.tfvars", "n = 9"), plan.Variable{Name: "n", Value: "1"})), "")
}

func TestADataSourceTakesItsValueFromTheStateOnlyIfThatCannotBeStale(t *testing.T) {
	for kind, want := range map[string][]string{
		"x_y":           {"read data.x_y.d", "gap x_y.z existing=false"},
		"template_file": {"create x_y.z[0]"},
	} {
		source := strings.ReplaceAll(`data "KIND" "d" { template = "1" }
			resource "x_y" "z" { count = data.KIND.d.rendered }`, "KIND", kind)
		state := rawState("data."+kind+".d", `{"id": "a", "template": "1", "rendered": "1"}`)
		expect(t, kind, summaryOf(loadFolder(t, folderOf(t, source, "terraform.tfstate", state))), want)
	}
}

func TestTheStateIsUnknownWhereverItMayLieElsewhere(t *testing.T) {
	const resource = `resource "x_y" "z" {}`
	settings := func(block string) string { return "terraform {\n" + block + "\n}\n" + resource }
	for name, dir := range map[string]string{
		"a backend":          folderOf(t, settings(`backend "s3" {}`)),
		"a state store":      folderOf(t, settings(`state_store "x_y" {}`)),
		"a computed path":    folderOf(t, settings(`backend "local" { path = local.path }`)),
		"what init recorded": folderOf(t, resource, ".terraform/terraform.tfstate", `{"backend": {"type": "gcs"}}`),
		"Terragrunt":         folderOf(t, resource, "terragrunt.hcl", `include "root" {}`),
		"another workspace":  folderOf(t, resource, "terraform.tfstate.d/blue/terraform.tfstate", rawState()),
		"an encrypted file":  folderOf(t, resource, "terraform.tfstate", `{"encrypted_data": "AAAA"}`),
	} {
		expect(t, name, loadFolder(t, dir).StateUnknown, true)
	}
	expect(t, "no state at all", loadFolder(t, folderOf(t, resource)).StateUnknown, false)
}

func TestDefaultsThatTheApplyMayNotTakeAreUnknown(t *testing.T) {
	const main = `variable "n" { default = 0 }
		resource "x_y" "z" { count = var.n }`
	for want, other := range map[string][2]string{
		"var.n may be set by terragrunt.hcl":       {"terragrunt.hcl", "inputs = {n = 9}"},
		"var.n may be set by the remote workspace": {"backend.tf", "terraform {\ncloud {}\n}"},
	} {
		dir := folderOf(t, main, other[0], other[1], "prod.tfvars", "")
		p := loadFolder(t, dir)
		if len(p.Gaps) != 1 {
			t.Fatalf("with %s: gaps are %v", other[0], p.Gaps)
		}
		expectText(t, p.Gaps[0].Reason, want)
		expect(t, "gaps with -var", len(loadFolder(t, dir, plan.Variable{Name: "n", Value: "1"}).Gaps), 0)
		expect(t, "gaps with -var-file", len(loadFolder(t, dir, plan.Variable{File: "prod.tfvars"}).Gaps), 0)
	}
}

func TestABlockInJSONSyntaxMayBeOneObject(t *testing.T) {
	p := loadFolder(t, folderOf(t, "", "more.tf.json", `{"resource": {"x_y": {"z": {"placement": {"tenancy": "host"}, "tags": {"a": "b"}}}}}`))
	after := changeAt(t, p, "x_y.z").After
	expect(t, "in the block", after.Get("placement").First().Get("tenancy").Text(), "host")
	expect(t, "in the map", after.Get("tags").Get("a").Text(), "b")
}
