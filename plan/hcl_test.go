package plan_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
)

// folderOf writes main.tf, and then pairs of a file's name and its text.
func folderOf(t testing.TB, main string, more ...string) string {
	t.Helper()
	dir := t.TempDir()
	for files := append([]string{"main.tf", main}, more...); len(files) > 0; files = files[2:] {
		name := filepath.Join(dir, files[0])
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(files[1]), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func loadFolder(t testing.TB, dir string, variables ...plan.Variable) *plan.Plan {
	t.Helper()
	p, err := plan.Load(dir, plan.Options{Variables: variables})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// rawState takes pairs of an address, with at most an index, and its attributes.
func rawState(objects ...string) string {
	var resources []string
	for ; len(objects) > 0; objects = objects[2:] {
		address, isData := strings.CutPrefix(objects[0], "data.")
		address, index, counted := strings.Cut(strings.TrimSuffix(address, "]"), "[")
		kind, name, _ := strings.Cut(address, ".")
		provider, _, _ := strings.Cut(kind, "_")
		if !counted {
			index = "null"
		}
		resources = append(resources, fmt.Sprintf(
			`{"mode": %q, "type": %q, "name": %q, "provider": "provider[\"registry.opentofu.org/x/%s\"]", "instances": [{"index_key": %s, "attributes": %s}]}`,
			map[bool]string{true: "data", false: "managed"}[isData], kind, name, provider, index, objects[1]))
	}
	return `{"version": 4, "resources": [` + strings.Join(resources, ",") + `]}`
}

func summaryOf(p *plan.Plan) (lines []string) {
	for _, change := range p.Changes {
		lines = append(lines, fmt.Sprint(change.Action, " ", change.Address))
	}
	for _, gap := range p.Gaps {
		lines = append(lines, fmt.Sprintf("gap %s existing=%t", gap.Address, gap.Existing))
	}
	return lines
}

func expectText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is missing from %q", part, got)
		}
	}
}

func TestVariablePrecedence(t *testing.T) {
	main := `resource "x_y" "z" { v = [var.a, var.b, var.c, var.d, var.e, var.f, var.list[1]] }
		variable "list" { type = list(string) }`
	for _, name := range strings.Fields("a b c d e f") {
		main += fmt.Sprintf("\nvariable %q { default = \"default\" }", name)
	}
	dir := folderOf(t, main,
		"terraform.tfvars", "\ufeffc = \"tfvars\"\r\nd = \"tfvars\"\r\nundeclared = 1\r\n",
		"x.auto.tfvars.json", `{"d": "auto", "e": "auto"}`, "given", "e = \"file\"\nf = \"file\"")
	t.Setenv("TF_VAR_b", "environment")
	t.Setenv("TF_VAR_c", "environment")
	p := loadFolder(t, dir, plan.Variable{Name: "e", Value: "flag"}, plan.Variable{File: filepath.Join(dir, "given")},
		plan.Variable{Name: "f", Value: "flag"}, plan.Variable{Name: "list", Value: `["p", "q"]`})
	var got []string
	for _, item := range changeAt(t, p, "x_y.z").After.Get("v").Items() {
		got = append(got, item.Text())
	}
	expect(t, "values", got, strings.Fields("default environment tfvars auto file flag q"))
}

func TestWhatCannotBeKnownIsAGap(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		variable "n" { type = number }
		resource "x_y" "missing" { count = var.n + 1 }
		resource "x_y" "function" { count = try(provider::x::y(), 1) }
		resource "x_y" "computed" { for_each = toset([x_y.file.id]) }
		resource "x_y" "file" { key = file("absent.pub") }
		module "remote" { source = "a/b/c" }
		module "some" {
		  source = "./m"
		  count  = length(module.remote.list)
		}`, "m/main.tf", `resource "x_y" "inner" {}`, "terraform.tfstate", rawState("x_y.missing[0]", `{"id": "1"}`)))
	expect(t, "plan", summaryOf(p), []string{
		"create x_y.file", "gap x_y.file existing=false", "gap x_y.computed existing=false", "gap x_y.function existing=false",
		"gap x_y.missing existing=true", "gap module.remote existing=false", "gap module.some.x_y.inner existing=false",
	})
	expectText(t, fmt.Sprint(p.Gaps, p.Notes), "count = var.n + 1 (", "main.tf:3", "-var n=VALUE", "main.tf:6", "the file is not there", "tofu init", "no value for var.n")
}

func TestADynamicBlockWithoutElementsMayNameWhatIsNotDeclared(t *testing.T) {
	const main = `
		resource "x_y" "a" {
		  dynamic "disk" {
		    for_each = %s
		    content { id = x_y.absent.id }
		  }
		}`
	p := loadFolder(t, folderOf(t, fmt.Sprintf(main, "[]")))
	expect(t, "plan", summaryOf(p), []string{"create x_y.a"})

	p, err := plan.Load(folderOf(t, fmt.Sprintf(main, "[1]")), plan.Options{})
	said := fmt.Sprint(err)
	if err == nil {
		said = fmt.Sprint(p.Gaps)
	}
	expectText(t, said, "x_y.absent is not declared")
}

func TestNestedBlocks(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		resource "x_y" "a" {}
		resource "x_y" "b" {
		  disk { size = 1 }
		  dynamic "disk" {
		    for_each = { k = 2 }
		    iterator = d
		    content {
		      size = d.value
		      dynamic "part" {
		        for_each = [x_y.a]
		        content { of = part.value.id }
		      }
		    }
		  }
		  dynamic "untold" {
		    for_each = x_y.a.list
		    content {}
		  }
		}
		resource "x_y" "c" { v = [x_y.b.disk[1].size, x_y.b.disk[0].computed, x_y.a.flag ? x_y.a.id : "other"] }`,
		"j.tf.json", `{"resource": {"openstack_compute_instance_v2": {"j": {"network": {"name": "n"}, "metadata": {"k": "v"},
		  "dynamic": {"block_device": {"for_each": [7], "content": {"volume_size": "${block_device.value}"}}}}}}}`))
	b, c, j := changeAt(t, p, "x_y.b"), changeAt(t, p, "x_y.c").After.Get("v").Items(), changeAt(t, p, "openstack_compute_instance_v2.j").After
	expect(t, "arguments", b.Block.Arguments, []string{"disk"})
	expect(t, "keys", b.After.Get("disk").First().Keys(), []string{"size"})
	expect(t, "link", b.After.Get("disk").Items()[1].Get("part").First().Get("of").Links(), []plan.Link{{Address: plan.Address{Type: "x_y", Name: "a"}}})
	expect(t, "an unknown number of blocks", b.After.Get("untold").Pending(), true)
	expect(t, "referred to", []any{c[0].Text(), len(c[1].Links()), c[2].Pending(), len(c[2].Links())}, []any{"2", 1, true, 0})
	expect(t, "JSON", j.Get("network").First().Get("name").Text()+j.Get("metadata").Get("k").Text()+j.Get("block_device").First().Get("volume_size").Text(), "nv7")
}

func TestAnIDIsNeverEmpty(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		resource "x_y" "a" { count = 1 }
		locals { id = element(concat(x_y.a[*].id, [""]), 0) }
		resource "x_y" "b" {
		  id_given = local.id != ""
		  derived  = substr(local.id, 40, 1) != ""
		  other    = x_y.a[0].address != ""
		}`))
	after := changeAt(t, p, "x_y.b").After
	expect(t, "decided", []bool{after.Get("id_given").True(), after.Get("derived").Known(), after.Get("other").Known()}, []bool{true, false, false})
}

func TestProvidersAndInstalledModules(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		terraform {
		  required_providers { os = { source = "x/openstack" } }
		}
		provider "os" { region = lower("HOME") }
		provider "os" {
		  alias    = "by"
		  for_each = toset(["east", "west"])
		  region   = each.key
		}
		module "inherits" { source = "x/y/z" }
		module "passed" {
		  source    = "./vendor"
		  for_each  = toset(["east", "west"])
		  providers = { openstack = os.by[each.key] }
		}`, "vendor/main.tf", `resource "openstack_x" "r" {}`,
		".terraform/modules/modules.json", `{"Modules": [{"Key": "inherits", "Dir": "vendor"}]}`))
	var got []string
	for _, change := range p.Changes {
		provider := change.Block.Provider
		got = append(got, provider.Name+"."+provider.Alias+" "+provider.Config.Get("region").Text())
	}
	expect(t, "providers", got, []string{"openstack. home", "openstack.by east", "openstack.by west"})
}

func TestIgnoreComments(t *testing.T) {
	p := loadFolder(t, folderOf(t, `# tffit:ignore too-far away

		# tffit:ignore quota-exceeded raised on Friday
		# Another remark.
		resource "x_y" "a" {
		  text = "# tffit:ignore not-a-comment"
		  // tffit:ignore not-found
		} # tffit:ignore trailing one
		resource "x_y" "b" {}`))
	a := changeAt(t, p, "x_y.a").Block
	expect(t, "a", a.Ignores, []plan.Ignore{{Rule: "quota-exceeded", Reason: "raised on Friday"}, {Rule: "not-found"}, {Rule: "trailing", Reason: "one"}})
	expect(t, "b", changeAt(t, p, "x_y.b").Block.Ignores, nil)
	expect(t, "line", a.Line, 5)
}

func TestSecretsFromHCL(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		variable "s" { sensitive = true }
		resource "x_y" "a" { v = [upper(var.s), "pre${var.s}", sensitive("marked"), "plain"] }`), plan.Variable{Name: "s", Value: "hunter2"})
	expect(t, "redacted", p.Redact("hunter2 HUNTER2 prehunter2 marked plain"), strings.Repeat("(sensitive) ", 4)+"plain")
}

func TestWhereTheStateIs(t *testing.T) {
	const resource = "\n" + `resource "x_y" "a" {}`
	state := rawState("x_y.a", `{"id": "1"}`)
	for name, test := range map[string]struct {
		dir     string
		action  plan.Action
		unknown bool
	}{
		"none":      {folderOf(t, resource), plan.Create, false},
		"workspace": {folderOf(t, resource, ".terraform/environment", "w", "terraform.tfstate.d/w/terraform.tfstate", state), plan.NoOp, false},
		"path":      {folderOf(t, "terraform {\nbackend \"local\" { path = \"s\" }\n}"+resource, "s", state), plan.NoOp, false},
		"remote":    {folderOf(t, "terraform {\nbackend \"s3\" {}\n}"+resource, "terraform.tfstate", state), plan.Create, true},
		"encrypted": {folderOf(t, resource, "terraform.tfstate", `{"encrypted_data": "AA=="}`), plan.Create, true},
	} {
		p := loadFolder(t, test.dir)
		expect(t, name, []any{p.Changes[0].Action, p.StateUnknown, len(p.Notes) > 0}, []any{test.action, test.unknown, test.unknown})
	}
}

func TestActionsWithoutTheProvider(t *testing.T) {
	const server = `{"id": "1", "flavor_name": "s", "flavor_id": "f", "power_state": "active", "security_groups": ["a", "b"],
		"user_data": "aaf4c61ddcc5e8a2dabede0f3b482cd9aea9434d", "network": [{"name": "n", "uuid": "u"}]}`
	for _, test := range []struct{ kind, state, arguments, want string }{
		{"openstack_compute_instance_v2", server, "user_data = \"hello\"\nsecurity_groups = [\"b\", \"a\"]\nnetwork { name = \"n\" }", "no-op"},
		{"openstack_compute_instance_v2", server, "user_data = \"hello\"\nflavor_name = \"l\"", "update"},
		{"openstack_compute_instance_v2", server, "user_data = \"hello\"\nnetwork { name = \"other\" }", "replace"},
		{"openstack_compute_instance_v2", server, `flavor_name = "s"`, "replace"},
		{"openstack_compute_instance_v2", `{"flavor_name": "", "flavor_id": ""}`, `flavor_name = "s"`, "replace"},
		{"openstack_compute_instance_v2", server, `user_data = provider::x::y()`, "gap"},
		{"openstack_blockstorage_volume_v3", `{"size": 10, "volume_type": "a"}`, `size = "10"`, "no-op"},
		{"openstack_blockstorage_volume_v3", `{"size": 10, "volume_type": "a"}`, `volume_type = "b"`, "replace"},
		{"openstack_blockstorage_volume_v3", `{"volume_type": "a", "volume_retype_policy": "never"}`, `volume_type = "b"`, "update"},
		{"aws_instance", `{"root_block_device": [{"volume_size": 8}]}`, `root_block_device { volume_size = 9 }`, "update"},
		{"aws_instance", `{"user_data": "a"}`, "user_data = \"b\"\nuser_data_replace_on_change = true", "replace"},
		{"google_compute_disk", `{"size": 10, "image": "https://x/debian-12-bookworm-v1"}`, "size = 10\nimage = \"debian-cloud/debian-12\"", "no-op"},
		{"google_compute_disk", `{"size": 10}`, `size = 5`, "replace"},
		{"x_y", `{"a": 1, "b": 2}`, `a = 1`, "no-op"},
		{"x_y", `{"a": 1}`, `a = 2`, "gap"},
	} {
		main := fmt.Sprintf("resource %q \"r\" {\n%s\n}", test.kind, test.arguments)
		p := loadFolder(t, folderOf(t, main, "terraform.tfstate", rawState(test.kind+".r", test.state)))
		expect(t, main, strings.Fields(summaryOf(p)[0])[0], test.want)
		if test.want == "update" && test.state == server {
			expect(t, "a left-out argument", p.Changes[0].After.Get("flavor_id").Text(), "f")
		}
	}
}

func TestAnImportThatCannotBeComparedIsAGap(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		resource "x_y" "a" { count = 2 }
		resource "x_y" "b" { of = x_y.a[0].id }
		import {
		  for_each = ["i-1"]
		  to       = x_y.a[each.key]
		  id       = each.value
		}`))
	expect(t, "plan", summaryOf(p), []string{"create x_y.a[1]", "create x_y.b", "gap x_y.a existing=true"})
	expect(t, "id", changeAt(t, p, "x_y.b").After.Get("of").Text(), "i-1")
}

func TestHCLThatDoesNotMatchIsNotUsed(t *testing.T) {
	const scenario = "../testdata/lab/openstack/scenarios/cluster-short/"
	source, err := os.ReadFile(scenario + "main.tf")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct{ old, new, want string }{
		{`variable "workers"`, "resource \"x_y\" \"z\" {}\nvariable \"workers\"", "it has x_y.z"},
		{`resource "openstack_networking_floatingip_v2"`, `check`, "it lacks openstack_networking_floatingip_v2.czar"},
		{"count = var.workers\n\n  name = ", "count = var.workers + 1\n\n  name = ", "it makes openstack_blockstorage_volume_v3.data["},
		{"count = var.workers\n\n  instance_id", "count = 1\n\n  instance_id", "it does not make"},
		{"size = 100", "size = 101", "size of openstack_blockstorage_volume_v3.data[0]"},
		{"worker[count.index].id", "czar.id", "instance_id of openstack_compute_volume_attach_v2.data"},
		{"size = 100", "size = = 100", "main.tf:"},
	} {
		dir := folderOf(t, strings.Replace(string(source), test.old, test.new, 1))
		p, err := plan.Load(scenario+"replay/plan.json", plan.Options{ConfigDir: dir})
		if err != nil {
			t.Fatal(err)
		}
		expectText(t, fmt.Sprint(p.Notes), test.want)
		expect(t, "file", p.Changes[0].Block.File, "")
	}
}

func BenchmarkHCLWith3000Resources(b *testing.B) {
	for b.Loop() {
		p := loadFolder(b, "../testdata/lab/openstack/scenarios/cluster-short", plan.Variable{Name: "workers", Value: "1000"})
		if len(p.Changes) < 3000 {
			b.Fatalf("%d changes", len(p.Changes))
		}
	}
}
