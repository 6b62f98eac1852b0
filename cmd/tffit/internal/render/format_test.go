package render

import (
	"encoding/json"
	"flag"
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
	for cloud, want := range map[string]string{"kubernetes": "Kubernetes", "aws": "The apply"} {
		if got := reasoning(report.Finding{Cloud: cloud, Error: "no"})[0]; got != want+` would say: "no"` {
			t.Errorf("%s: %s", cloud, got)
		}
	}
}

func TestACauseIsSaidOnce(t *testing.T) {
	const flavor, size = "flavor_id of server.a is not known", "size of vol.a is not known"
	r := &report.Report{Verdict: report.Incomplete, Unchecked: []report.Unchecked{
		{Rule: "no-valid-host", Reason: flavor, Cure: "use -target"},
		{Rule: "no-valid-host", Reason: "nova did not answer", Cure: "try again"},
		{Rule: "not-found", Reason: "nova did not answer", Cure: "try again", Accepted: true},
		{Rule: "quota-exceeded", Reason: flavor, Cure: "use -target"},
		{Rule: "quota-exceeded", Reason: size, Cure: "use -target"},
	}}
	const want = `
Not checked: no-valid-host, quota-exceeded
  - flavor_id of server.a is not known
  - size of vol.a is not known (quota-exceeded)
  Fix: use -target

Not checked: no-valid-host, not-found (accepted)
  - nova did not answer
  Fix: try again
`
	if text := rendered(t, "table", r, Options{}); !strings.HasSuffix(text, want) {
		t.Error(text)
	}
	if text := rendered(t, "markdown", r, Options{}); strings.Count(text, flavor) != 1 {
		t.Error(text)
	}
}
