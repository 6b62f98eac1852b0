package render

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/preflight/report"
)

const awkwardName = "::error a|b `c` <img> [d](e) @all ##[f] 5%0A,\n# g"

func awkwardReport() *report.Report {
	var r report.Report
	fill(reflect.ValueOf(&r).Elem(), awkwardName)
	return &r
}

func TestEveryFormatShowsTheAdviceAndTheInput(t *testing.T) {
	r := raceBetweenPlans()
	r.Suggestions = append(r.Suggestions, shortOfHosts().Suggestions...)
	r.Advice, r.Assumptions, r.Notes = []string{"Some advice"}, []string{"An assumption"}, []string{"A remark"}
	r.Unchecked = clean().Unchecked
	for _, format := range Formats() {
		text := rendered(t, format.Name, r, Options{})
		wanted := []string{
			"b.json", "a.json", "Apply in 2 steps", "-parallelism=1 -target=module.database.vol.a", "Wait for the first step", "vol.b[2]",
			"tofu apply -var workers=7", "operator", "Some advice", "An assumption", "A remark", "cinder did not answer", "accepted",
		}
		for _, want := range wanted {
			if !strings.Contains(text, want) {
				t.Errorf("%s lacks %q", format.Name, want)
			}
		}
		if format.Name != "json" && (strings.Contains(text, "b=1") || !strings.Contains(text, "DESTROYS")) {
			t.Errorf("%s offers a command that destroys, or does not say so", format.Name)
		}
	}
}

func TestMarkdownEscapes(t *testing.T) {
	for text, want := range map[string]string{
		"a|b `c` <i> *d* [e](f)": "a\\|b \\`c\\` &lt;i&gt; \\*d\\* \\[e\\](f)",
		"MEMORY_MB __x__":        `MEMORY_MB \_\_x\_\_`,
		"@all host@lvm":          "@&#8203;all host@lvm",
		"http://x":               "http:&#8203;//x",
		"1. a":                   `1\. a`,
		"1.5 GiB":                "1.5 GiB",
		"---":                    `\---`,
		"::error":                `\::error`,
		"a\n# b":                 `a\\n\# b`,
	} {
		if got := escaped(text); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
	if got := fenced("", "a ``` b"); got != "````sh\na ``` b\n````\n" {
		t.Error(got)
	}
	if text := rendered(t, "markdown", awkwardReport(), Options{}); regexp.MustCompile(`<img|a\|b| @all|\[d\]\(|(?m)^# g`).MatchString(text) {
		t.Error(text)
	}
}

func TestNoNameBecomesAWorkflowCommand(t *testing.T) {
	command := regexp.MustCompile(`(?m)^\s*::|##\[`)
	for _, format := range []string{"table", "markdown"} {
		if text := rendered(t, format, awkwardReport(), Options{}); command.MatchString(text) {
			t.Error(text)
		}
	}
	annotation := regexp.MustCompile(`^::(error|warning|notice) (file=[^:,]+,)?(line=\d+,)?title=[^:,]*::`)
	for line := range strings.Lines(rendered(t, "github", awkwardReport(), Options{})) {
		if !annotation.MatchString(line) || strings.Contains(line, "5%0A") {
			t.Error(line)
		}
	}
}

func TestManyFindingsStayWithinGitHubsLimits(t *testing.T) {
	r := shortOfHosts()
	r.Findings, r.Unchecked = slices.Repeat(r.Findings, 500), asMember().Unchecked
	comment := rendered(t, "markdown", r, Options{})
	if len(comment) > 65536 || !strings.HasPrefix(comment, "<!-- tffit-report -->\n") ||
		!strings.Contains(comment, "more did not fit") || !strings.Contains(comment, "### Not checked") {
		t.Errorf("%d bytes, ending in %s", len(comment), comment[len(comment)-1000:])
	}
	if text := rendered(t, "github", r, Options{}); strings.Count(text, "::error ") != 10 || !strings.Contains(text, " 491 more::") {
		t.Error(text)
	}
}

func TestJUnitAgreesWithTheVerdict(t *testing.T) {
	for want, r := range map[string]*report.Report{
		"1 0 0": shortOfHosts(), "1 0 1": raceBetweenPlans(), "0 5 0": asMember(), "0 0 1": clean(), "2 2 0": awkwardReport(),
	} {
		var decoded junitSuites
		if err := xml.Unmarshal([]byte(rendered(t, "junit", r, Options{})), &decoded); err != nil {
			t.Fatal(err)
		}
		names := map[string]bool{}
		for _, test := range decoded.Suite.Cases {
			names[test.Class+test.Name] = true
		}
		if got := fmt.Sprint(decoded.Failures, decoded.Errors, decoded.Suite.Skipped); got != want || len(names) != decoded.Tests {
			t.Errorf("got %s failures, errors and skips in %v, want %s", got, names, want)
		}
	}
}

func TestSARIFResultsHaveWhatCodeScanningNeeds(t *testing.T) {
	for _, r := range []*report.Report{shortOfHosts(), raceBetweenPlans(), asMember(), clean(), awkwardReport()} {
		var log struct {
			Runs []struct {
				Results []struct {
					Level               string
					PartialFingerprints map[string]string
					Suppressions        []any
					Locations           []struct {
						PhysicalLocation struct {
							ArtifactLocation struct{ URI string }
							Region           struct{ StartLine int }
						}
					}
				}
			}
		}
		if err := json.Unmarshal([]byte(rendered(t, "sarif", r, Options{})), &log); err != nil {
			t.Fatal(err)
		}
		prints := map[string]bool{}
		for i, result := range log.Runs[0].Results {
			prints[result.PartialFingerprints["tffit/v1"]] = true
			at := result.Locations[0].PhysicalLocation
			uri, err := url.Parse(at.ArtifactLocation.URI)
			if err != nil || uri.Scheme != "" || uri.Path == "" || at.Region.StartLine < 1 || !slices.Contains([]string{"error", "warning", "note"}, result.Level) {
				t.Errorf("%+v: %v", result, err)
			}
			if i < len(r.Findings) && r.Findings[i].Accepted != (len(result.Suppressions) > 0) {
				t.Errorf("%+v is suppressed wrongly", result)
			}
		}
		if want := len(r.Findings) + len(r.Unchecked); len(prints) != want {
			t.Errorf("%d distinct results, want %d", len(prints), want)
		}
	}
}
