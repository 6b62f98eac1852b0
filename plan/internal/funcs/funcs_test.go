package funcs_test

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/plan/internal/funcs"
)

var table = funcs.Table("testdata")

func evaluate(t *testing.T, text string, variables map[string]cty.Value) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	expression, diagnostics := hclsyntax.ParseExpression([]byte(text), "test", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	return expression.Value(&hcl.EvalContext{Functions: table, Variables: variables})
}

func lines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(data)), "\n")
}

var leftUnknown = regexp.MustCompile(`\b(bcrypt|plantimestamp|rsadecrypt|timestamp|uuid)\(`)

// testdata/record.py writes console.tsv.
func TestResultsAreThoseOfTofuConsole(t *testing.T) {
	var recorded []string
	for _, line := range lines(t, "console.tsv") {
		expression, want, _ := strings.Cut(line, "\t")
		recorded = append(recorded, expression)
		if leftUnknown.MatchString(expression) {
			want = "unknown"
		}
		value, diagnostics := evaluate(t, "jsonencode("+expression+")", nil)
		got := "unknown"
		if diagnostics.HasErrors() {
			got = "error"
		} else if value.IsKnown() {
			got = value.AsString()
		}
		if got != want {
			t.Errorf("%s = %s, want %s (%v)", expression, got, want, diagnostics)
		}
	}
	if !slices.Equal(recorded, lines(t, "expressions.txt")) {
		t.Error("console.tsv is out of date; run testdata/record.py")
	}
}

func TestEveryFunctionOfTofuIsThereAndRecorded(t *testing.T) {
	for _, name := range lines(t, "names.txt") {
		if _, there := table[name]; !there {
			t.Errorf("%s is missing", name)
		}
	}
	recorded := strings.Join(lines(t, "console.tsv"), "\n")
	for name := range table {
		if !regexp.MustCompile(`\b` + strings.TrimPrefix(name, "core::") + `\(`).MatchString(recorded) {
			t.Errorf("%s has no line in testdata/expressions.txt", name)
		}
	}
}

func TestMarksStayWithTheirValues(t *testing.T) {
	variables := map[string]cty.Value{"a": cty.UnknownVal(cty.String).Mark("a"), "b": cty.UnknownVal(cty.String).Mark("b")}
	for expression, want := range map[string]string{
		`element([a, b], 3)`:                            "b",
		`element(concat([a], [b]), 0)`:                  "a",
		`flatten([[a], [[b]]])[1]`:                      "b",
		`coalescelist([], [a, b])[0]`:                   "a",
		`coalesce("", a)`:                               "a",
		`lookup({x = a, y = b}, "y", a)`:                "b",
		`lookup({x = a}, "y", b)`:                       "b",
		`values(merge({x = a}, {y = b}))[0]`:            "a",
		`zipmap(["x", "y"], [a, b]).y`:                  "b",
		`slice(reverse([a, b]), 0, 1)[0]`:               "b",
		`one([a])`:                                      "a",
		`tolist([a, b])[1]`:                             "b",
		`tomap({x = a, y = b}).x`:                       "a",
		`setproduct([a, b], ["x"])[1][0]`:               "b",
		`matchkeys([a, b], ["x", "y"], ["y"])[0]`:       "b",
		`try([a][1], b, a)`:                             "b",
		`format("%s%s", a, b)`:                          "ab",
		`join(",", [a, b])`:                             "ab",
		`compact([a, b])`:                               "ab",
		`templatestring("x$${v}", {v = a, unused = b})`: "a",
		`length([a, b])`:                                "",
	} {
		value, diagnostics := evaluate(t, expression, variables)
		var got string
		for _, mark := range []string{"a", "b"} {
			if value.HasMark(mark) {
				got += mark
			}
		}
		if diagnostics.HasErrors() || got != want || value.IsKnown() != (want == "") {
			t.Errorf("%s = %#v (%v), want the marks %q", expression, value, diagnostics, want)
		}
	}
}

func TestTryDoesNotTakeAMissingFunctionForAFailure(t *testing.T) {
	for _, expression := range []string{`try(provider::a::b(1), "x")`, `can(provider::a::b(1))`} {
		if value, diagnostics := evaluate(t, expression, nil); value.IsKnown() || diagnostics.HasErrors() {
			t.Errorf("%s = %#v (%v), want an unknown", expression, value, diagnostics)
		}
	}
}

func TestHugeResultsAreRefused(t *testing.T) {
	laughs := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		laughs += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	variables := map[string]cty.Value{
		"megabyte": cty.StringVal(strings.Repeat("x\n", 1<<19)),
		"laughs":   cty.StringVal(laughs),
		"brackets": cty.StringVal(strings.Repeat("[", 100_000)),
		"loops":    cty.StringVal("%{for a in l}%{for b in l}%{for c in l}x%{endfor}%{endfor}%{endfor}"),
		"twice":    cty.StringVal("${templatestring(t, {t = t})}${templatestring(t, {t = t})}"),
		"braces":   cty.StringVal(strings.Repeat("{a,b}", 40) + strings.Repeat("x", 100_000)),
	}
	for _, expression := range []string{
		`setproduct(range(1000), range(1000), range(1000))`,
		`try(setproduct(range(1000), range(1000)), [])`,
		`can(setproduct(range(1000), range(1000)))`,
		`format("%2000000000s", "")`,
		`format("%.2000000000f", 1)`,
		`format(join("", [for i in range(1000) : "%[1]s"]), megabyte)`,
		`formatlist("%s%d", megabyte, range(1000))`,
		`formatlist("%1000000d", range(1000))`,
		`join(megabyte, range(1000))`,
		`join("", [for i in range(1000) : megabyte])`,
		`indent(1000000, megabyte)`,
		`replace(megabyte, "x", megabyte)`,
		`replace(megabyte, "/x/", megabyte)`,
		`regexall("(.)", megabyte)`,
		`split("", megabyte)`,
		`csvdecode(megabyte)`,
		`parseint(replace(megabyte, "x\n", "9"), 10)`,
		`ceil(1e99999999)`,
		`jsondecode(brackets)`,
		`yamldecode(brackets)`,
		`yamldecode(laughs)`,
		`templatestring(loops, {l = range(1000)})`,
		`templatestring(twice, {t = twice})`,
		`templatestring(join("", ["$", "{", brackets, "}"]), {})`,
		`fileset(".", braces)`,
	} {
		t.Run(expression, func(t *testing.T) {
			_, diagnostics := evaluate(t, expression, variables)
			if !slices.ContainsFunc(diagnostics, func(diagnostic *hcl.Diagnostic) bool {
				call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic)
				return ok && errors.Is(call.FunctionCallError(), funcs.ErrTooLarge)
			}) {
				t.Errorf("got %.200v, want a refusal for its size", diagnostics)
			}
		})
	}
}
