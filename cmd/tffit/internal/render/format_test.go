package render

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tffit/tffit/preflight/report"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func rendered(t *testing.T, name string, r *report.Report, options Options) string {
	t.Helper()
	var text strings.Builder
	for _, format := range Formats() {
		if format.Name == name {
			if err := format.Report(&text, r, options); err != nil {
				t.Fatal(err)
			}
		}
	}
	return text.String()
}

func TestGolden(t *testing.T) {
	offline := Options{AgeAt: takenAt.Add(3 * time.Hour)}
	for file, got := range map[string]string{
		"fail.txt":        rendered(t, "table", shortOfHosts(), Options{}),
		"fail-narrow.txt": rendered(t, "table", shortOfHosts(), Options{Width: 56}),
		"fail.json":       rendered(t, "json", shortOfHosts(), Options{}),
		"fail.md":         rendered(t, "markdown", shortOfHosts(), Options{}),
		"risk.md":         rendered(t, "markdown", raceBetweenPlans(), Options{}),
		"fail.sarif":      rendered(t, "sarif", shortOfHosts(), Options{Version: "v1.0.0"}),
		"risk.xml":        rendered(t, "junit", raceBetweenPlans(), Options{}),
		"fail.github":     rendered(t, "github", shortOfHosts(), Options{}),
		"risk.txt":        rendered(t, "table", raceBetweenPlans(), Options{}),
		"incomplete.txt":  rendered(t, "table", asMember(), Options{}),
		"pass.txt":        rendered(t, "table", clean(), offline),
	} {
		path := filepath.Join("testdata", file)
		if *update {
			if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(string(want), got); diff != "" {
			t.Errorf("%s (-want +got; -update accepts):\n%s", file, diff)
		}
	}
}

func TestOnlyCommandsPassTheEdge(t *testing.T) {
	for _, r := range []*report.Report{shortOfHosts(), raceBetweenPlans(), asMember(), clean()} {
		for line := range strings.SplitSeq(rendered(t, "table", r, Options{}), "\n") {
			if len(line) > DefaultWidth && !strings.HasPrefix(strings.TrimSpace(line), "tofu ") {
				t.Errorf("%d columns: %s", len(line), line)
			}
		}
	}
}

func TestCleanRunAvoidsTheWordFail(t *testing.T) {
	for _, format := range []string{"table", "markdown", "github"} {
		if text := rendered(t, format, clean(), Options{AgeAt: takenAt}); strings.Contains(strings.ToLower(text), "fail") {
			t.Error(text)
		}
	}
}

func TestColorChangesNoLayout(t *testing.T) {
	escapes := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, r := range []*report.Report{shortOfHosts(), raceBetweenPlans(), asMember()} {
		colored, plain := rendered(t, "table", r, Options{Color: true}), rendered(t, "table", r, Options{})
		if colored == plain {
			t.Error("no colour was used")
		}
		if diff := cmp.Diff(plain, escapes.ReplaceAllString(colored, "")); diff != "" {
			t.Error(diff)
		}
	}
}

// fill sets every string, so that fields added later are covered too.
func fill(value reflect.Value, text string) {
	switch value.Kind() {
	case reflect.String:
		value.SetString(text)
	case reflect.Pointer:
		value.Set(reflect.New(value.Type().Elem()))
		fill(value.Elem(), text)
	case reflect.Slice:
		value.Set(reflect.MakeSlice(value.Type(), 2, 2))
		fill(value.Index(0), text)
	case reflect.Struct:
		for i := range value.NumField() {
			if value.Field(i).CanSet() {
				fill(value.Field(i), text)
			}
		}
	}
}

func TestNamesStayText(t *testing.T) {
	const name = "<a&b>\x1b[2J\u009b\u202e\r\nPASS"
	var r report.Report
	fill(reflect.ValueOf(&r).Elem(), name)
	r.Suggestions[1].Command = name
	for _, format := range Formats() {
		text := rendered(t, format.Name, &r, Options{})
		if strings.ContainsAny(text, "\x1b\u009b\u202e\r") || regexp.MustCompile(`(?m)^\s*PASS`).MatchString(text) {
			t.Errorf("%s lets a control through: %q", format.Name, text)
		}
	}
	text := rendered(t, "json", &r, Options{})
	var decoded report.Report
	if err := json.Unmarshal([]byte(text), &decoded); err != nil || decoded.Summary != name || !strings.Contains(text, "<a&b>") {
		t.Errorf("JSON changed the name (%v): %s", err, text)
	}
}

func TestJSONListsAreNeverNull(t *testing.T) {
	r := &report.Report{
		Findings:    []report.Finding{{Places: &report.Places{}}},
		Suggestions: []report.Suggestion{{Steps: []report.Step{{}}}},
	}
	if text := rendered(t, "json", r, Options{}); strings.Contains(text, "null") {
		t.Error(text)
	}
	if r.Findings[0].Places.Rows != nil {
		t.Error("the report was changed")
	}
}

func TestAmount(t *testing.T) {
	for want, got := range map[string]string{
		"512 MiB":  amount(512, "MiB"),
		"31.9 GiB": amount(32*gib-1, "MiB"),
		"2000 GiB": amount(2000, "GiB"),
		"20 TiB":   amount(20*1024, "GiB"),
		"1.5 GiB":  amount(3<<29, "bytes"),
		"250m":     amount(250, "millicores"),
		"4096":     amount(4096, ""),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAge(t *testing.T) {
	for elapsed, want := range map[time.Duration]string{
		-time.Hour:       "in the future, by this clock",
		-time.Second:     "under a minute ago",
		time.Minute:      "1 minute ago",
		90 * time.Minute: "90 minutes ago",
		47 * time.Hour:   "47 hours ago",
		100 * time.Hour:  "4 days ago",
	} {
		if got := age(elapsed); got != want {
			t.Errorf("%s: got %q, want %q", elapsed, got, want)
		}
	}
}

func TestFullHostsOfALargeCloudAreCounted(t *testing.T) {
	r := shortOfHosts()
	places := r.Findings[0].Places
	places.Rows, places.Omitted = append(places.Rows, slices.Repeat(places.Rows[1:2], 17)...), 980
	text := rendered(t, "table", r, Options{})
	if strings.Count(text, "hv-02 ") != 3 || !strings.Contains(text, "service disabled") || !strings.Contains(text, "and 995 more hosts") {
		t.Error(text)
	}
}

func TestAnErrorIsPutInTheRightMouth(t *testing.T) {
	for address, want := range map[string]string{
		"Deployment.shop/api": "Kubernetes", `module.a["b"].kubernetes_job_v1.load`: "Kubernetes", "helm_release.shop": "Kubernetes",
		"aws_instance.kubernetes_node": "The apply", "module.kubernetes_nodes.aws_instance.a": "The apply",
	} {
		if got := reasoning(report.Finding{Addresses: []string{address}, Error: "no"})[0]; got != want+` would say: "no"` {
			t.Errorf("%s: %s", address, got)
		}
	}
}

func TestWhatWasNotJudgedTakesOneLine(t *testing.T) {
	r := clean()
	for _, format := range []string{"table", "markdown", "sarif", "junit", "github"} {
		if text := rendered(t, format, r, Options{}); !strings.Contains(text, "Not judged: 3 openstack_dns_recordset_v2") {
			t.Errorf("%s: %s", format, text)
		}
	}
	for i := range 50 {
		r.PassedOver = append(r.PassedOver, report.PassedOver{Type: fmt.Sprintf("azurerm_%d", i), Count: i + 1})
	}
	const want = "\nNot judged: 50 azurerm_49, 49 azurerm_48, and 1179 of 49 other types\n"
	if text := rendered(t, "table", r, Options{}); !strings.Contains(text, want) {
		t.Error(text)
	}
	if text := rendered(t, "table", shortOfHosts(), Options{}); strings.Contains(text, "Not judged") {
		t.Error(text)
	}
}

func TestEveryFormatTellsTheSnapshotsAge(t *testing.T) {
	for _, format := range Formats() {
		want := "From a snapshot taken 3 hours ago"
		if format.Name == "json" {
			want = `"taken_at": "2026-03-01T09:30:00Z"`
		}
		text := rendered(t, format.Name, clean(), Options{AgeAt: takenAt.Add(3 * time.Hour)})
		if !strings.Contains(text, want) {
			t.Errorf("%s: %s", format.Name, text)
		}
	}
}
