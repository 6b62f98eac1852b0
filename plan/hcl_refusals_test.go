package plan_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/plan/internal/eval"
)

func refusal(t *testing.T, dir string, variables ...plan.Variable) string {
	t.Helper()
	_, err := plan.Load(dir, plan.Options{Variables: variables})
	if err == nil {
		t.Fatal("it was accepted")
	}
	return err.Error()
}

func TestMistakesInHCL(t *testing.T) {
	for main, parts := range map[string][]string{
		"resource \"x_y\" \"a\" {\n  size = 1 +\n}": {"main.tf:2", "Invalid expression"},
		`resource "x_y" "a" { size = var.typo }`:    {"main.tf:1", "var.typo is not declared"},
		`resource "x_y" "a" { size = 1 + "a" }`:     {"main.tf:1", "number"},
		`resource "x_y" "a" { count = -1 }`:         {"whole number"},
		`resource "x_y" "a" { for_each = ["a"] }`:   {"a set of strings"},
		`resource "x_y" "a" { provider = x.none }`:  {"x.none is not declared"},
		`variable "v" { type = "list" }`:            {"Terraform 0.11"},
		`locals { v = "${list("a")}" }`:             {"Terraform 0.11"},
		"locals { a = 1 }\nlocals { a = 2 }":        {"main.tf:2", "declared twice"},
		`module "m" { source = "./none" }`:          {"module.m", "cannot be read"},
		`resorce_block "x_y" "a" {}`:                {`"resorce_block"`},
		"variable \"v\" {\ndefault = 2\nvalidation {\ncondition = var.v > 2\nerror_message = \"Too few.\"\n}\n}": {"var.v is not valid: Too few."},
	} {
		expectText(t, refusal(t, folderOf(t, main)), parts...)
	}
	const secret = "variable \"s\" {\nsensitive = true\ntype = string\n}\nresource \"x_y\" \"a\" { v = tonumber(var.s) }"
	for _, message := range []string{
		refusal(t, folderOf(t, secret), plan.Variable{Name: "s", Value: "hunter2"}),
		refusal(t, folderOf(t, secret, "terraform.tfvars", `s = "hunter2`)),
	} {
		expect(t, message, strings.Contains(message, "hunter2"), false)
	}
	expectText(t, refusal(t, folderOf(t, secret), plan.Variable{Name: "typo"}), "-var typo")
	expectText(t, refusal(t, folderOf(t, "", "terraform.tfstate", `{"version": 3}`)), "format 3")
	expectText(t, refusal(t, folderOf(t, "", "terraform.tfstate", `[1]`)), "not a state")
}

func TestNoMessageRepeatsAValue(t *testing.T) {
	const declared = "variable \"v\" { default = \"zq7\" }\n"
	with := func(argument string) []string {
		return []string{declared + "resource \"x_y\" \"a\" {\n" + argument + "\n}"}
	}
	for name, files := range map[string][]string{
		"a line with a mistake":  with(`note = "mysql -pzq7 ${HOST}"`),
		"a heredoc":              with("note = <<-E\nmysql -pzq7 ${HOST}\nE"),
		"a string left open":     with(`note = "zq7`),
		"a conversion":           with(`size = tonumber(var.v)`),
		"a decoding":             with(`size = jsondecode(var.v)`),
		"a network":              with(`cidr = cidrsubnet(var.v, 1, 1)`),
		"content for a path":     with(`count = length(file(var.v))`),
		"a key":                  with(`size = {a = 1}[var.v]`),
		"a repeated key":         with(`tags = {for i in [1, 2] : var.v => i}`),
		"a count":                with(`count = var.v`),
		"an unknown count":       with(`count = timestamp() == "zq7" ? 1 : 0 # zq7`),
		"a keyword of JSON":      {declared, "terraform.tfvars.json", `{"v": zq7}`},
		"a value without quotes": {declared, "terraform.tfvars", `v = zq7`},
		"a validation": {`variable "v" {
			default = "zq7"
			validation {
			  condition     = length(var.v) > 8
			  error_message = "${var.v} is too short."
			}
			}`},
	} {
		p, err := plan.Load(folderOf(t, files[0], files[1:]...), plan.Options{})
		said := fmt.Sprint(err)
		if err == nil {
			said = fmt.Sprint(p.Gaps, p.Notes)
		}
		if !strings.Contains(said, ".tf") || strings.Contains(said, "zq7") {
			t.Errorf("%s: %s", name, said)
		}
	}
}

func TestOnlyVariablesThatSizeOrPlaceAreShown(t *testing.T) {
	p := loadFolder(t, folderOf(t, `
		variable "n" { default = 2 }
		variable "flavor" { default = "debian" }
		variable "pin" { default = 2 }
		variable "word" { default = "debian" }
		variable "pick" { default = "b" }
		variable "zone" {
		  default   = "east"
		  sensitive = true
		}
		resource "x_y" "a" {
		  count             = var.n
		  size              = 2
		  flavor_name       = var.flavor
		  image_name        = var.pick == "b" ? "debian" : "other"
		  availability_zone = var.zone
		  admin_pass        = "${var.word}${var.pin}"
		}`))
	var shown []string
	for _, assignment := range strings.Fields("n=2 flavor=debian pin=2 word=debian pick=b zone=east") {
		if name, value, _ := strings.Cut(assignment, "="); p.Shows(name, value) {
			shown = append(shown, name)
		}
	}
	expect(t, "shown", shown, []string{"n", "flavor"})
}

// chainOf makes locals that each refer to the one before, which the pattern calls X.
func chainOf(length int, first, pattern string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "resource \"x_y\" \"a\" { v = local.l%d }\nlocals {\nl0 = %s\n", length, first)
	for i := range length {
		fmt.Fprintf(&text, "l%d = %s\n", i+1, strings.ReplaceAll(pattern, "X", fmt.Sprintf("local.l%d", i)))
	}
	return text.String() + "}"
}

func TestLimitsOfHCL(t *testing.T) {
	argument := func(expr string) []string { return []string{`resource "x_y" "a" { v = ` + expr + " }"} }
	fanOut := []string{`module "a" { source = "./m0" }`, "m30/main.tf", ""}
	for i := range 30 {
		fanOut = append(fanOut, fmt.Sprintf("m%d/main.tf", i), fmt.Sprintf("module \"a\" { source = \"../m%d\" }\nmodule \"b\" { source = \"../m%[1]d\" }", i+1))
	}
	for name, test := range map[string]struct {
		files []string
		want  string
	}{
		"count":          {[]string{`resource "x_y" "a" { count = 1000000000 }`}, "100000 instances"},
		"nested counts":  {[]string{"module \"m\" {\nsource = \"./m\"\ncount = 9999\n}", "m/main.tf", `resource "x_y" "a" { count = 9999 }`}, "100000 instances"},
		"range":          {argument("range(1000000000)"), "range"},
		"setproduct":     {argument("try(setproduct(range(1000), range(1000), range(1000)), [])"), "limit"},
		"loops":          {argument("[for a in range(1000) : [for b in range(1000) : [for c in range(1000) : a + b + c]]]"), "limit"},
		"self call":      {[]string{`module "m" { source = "./" }`}, "calls itself"},
		"fan-out":        {fanOut, "limit"},
		"cycle":          {[]string{"locals {\na = local.b\nb = local.a\n}"}, "local.a -> local.b -> local.a"},
		"doubled string": {[]string{chainOf(64, `"xx"`, `"${X}${X}"`)}, "limit"},
		"doubled list":   {[]string{chainOf(64, `1`, `[X, X]`)}, "limit"},
		"squared number": {[]string{chainOf(64, `10`, `X * X`)}, "limit"},
		"long chain":     {[]string{chainOf(6000, `1`, `X`)}, "limit"},
		"exponent":       {argument(`"x${1e99999999}"`), "limit"},
		"quoted number":  {[]string{"variable \"v\" {\ntype = number\ndefault = \"1e99999999\"\n}"}, "limit"},
		"brackets":       {argument(strings.Repeat("(", 100000)), "nested"},
		"operators":      {argument(strings.Repeat("!", 100000) + "true"), "nested"},
		"JSON nesting":   {[]string{"", "a.tf.json", strings.Repeat("[", 100000)}, "nested"},
		"file size":      {[]string{strings.Repeat(" ", 5<<20)}, "4 MiB"},
		"tokens":         {argument("[" + strings.Repeat("1,", 2_000_000) + "]"), "limit"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := folderOf(t, test.files[0], test.files[1:]...)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			expectText(t, refusal(t, dir), test.want)
			// All that was ever allocated bounds both the peak and the time.
			if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 512<<20 {
				t.Errorf("it took %d MiB", (after.TotalAlloc-before.TotalAlloc)>>20)
			}
		})
	}
}

func TestWorkGrowsWithTheCountAndNotItsSquare(t *testing.T) {
	allocations := func(count int) float64 {
		dir := folderOf(t, fmt.Sprintf(`
			resource "x_y" "a" { count = %d }
			module "m" {
			  source = "./m"
			  count  = length(x_y.a)
			  id     = x_y.a[count.index].id
			}
			resource "x_y" "b" {
			  count = length(x_y.a)
			  v     = [x_y.a[count.index].id, element(x_y.a[*].id, count.index), module.m[count.index].id]
			}`, count), "m/main.tf", "variable \"id\" {}\noutput \"id\" { value = var.id }")
		return testing.AllocsPerRun(1, func() { loadFolder(t, dir) })
	}
	if small, large := allocations(200), allocations(800); large > 5*small {
		t.Errorf("%v allocations for 200, but %v for 800", small, large)
	}
}

func FuzzHCL(f *testing.F) {
	seed := func(name string) string {
		data, err := os.ReadFile("testdata/hcl/" + name)
		if err != nil {
			f.Fatal(err)
		}
		return string(data)
	}
	f.Add(strings.Split(seed("state/main.tf"), "module")[0], "{}", seed("recorded/state.tfstate"))
	f.Add("variable \"workers\" { default = 1 }\nlocals { ids = [1] }\nresource \"terraform_data\" \"last\" {}", seed("language/more.tf.json"), "")
	f.Add(`resource "x_y" "a" { v = [for k, v in { a = [1][*] } : try("${k}${v[0]}", !true ? 1 : 2) if k != ""] }`, "{}", rawState("x_y.a", `{"v": ["a1"]}`))
	f.Fuzz(func(t *testing.T, native, json, state string) {
		if strings.Contains(native+json, "file") || strings.Contains(native+json, "source") || strings.Contains(native+json, "backend") {
			t.Skip("it could read outside its folder")
		}
		_, err := plan.Load(folderOf(t, native, "more.tf.json", json, "terraform.tfstate", state), plan.Options{})
		if errors.Is(err, eval.ErrInternal) {
			t.Fatal(err)
		}
	})
}
