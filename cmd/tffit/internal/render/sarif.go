package render

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tffit/tffit/preflight/report"
)

// SARIF nests deeply and is only written, so maps read better than types.
type object = map[string]any

const sarifSchema = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"

func sarifReport(w io.Writer, r *report.Report, options Options) error {
	rules, results := []object{}, []object{}
	for _, rule := range options.Rules {
		rules = append(rules, object{
			"id": rule.Name, "shortDescription": object{"text": rule.Summary},
			"fullDescription": object{"text": rule.Summary}, "help": object{"text": rule.Doc},
		})
	}
	seen := map[string]int{}
	for _, m := range messages(r, options) {
		// Figures and lines are left out, so that an alert outlives a change in them.
		identity := fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %t %q %q", m.rule, m.unchecked, m.input, m.addresses)))
		seen[identity]++
		result := object{
			"ruleId": m.rule, "level": m.level("note"), "message": sarifMessage(m.text()),
			"locations":           []object{sarifLocation(m)},
			"partialFingerprints": object{"tffit/v1": fmt.Sprintf("%.16s:%d", identity, seen[identity])},
			"properties":          object{"input": m.input, "unchecked": m.unchecked},
		}
		if m.accepted {
			result["suppressions"] = []object{{"kind": "external", "status": "accepted"}}
		}
		results = append(results, result)
	}
	headline := object{"level": "note", "message": sarifMessage(strings.Join(verdictLines(r, options), "\n"))}
	return writeJSON(w, object{"$schema": sarifSchema, "version": "2.1.0", "runs": []object{{
		"tool":        object{"driver": object{"name": "tffit", "version": options.Version, "rules": rules}},
		"invocations": []object{{"executionSuccessful": true, "toolExecutionNotifications": []object{headline}}},
		"results":     results,
		"properties":  object{"verdict": r.Verdict, "summary": r.Summary},
	}}}, options)
}

var sarifPlaceholder = regexp.MustCompile(`\{\d+\}`)

// sarifMessage keeps names from being read as a placeholder or as a link.
func sarifMessage(text string) object {
	return object{"text": strings.ReplaceAll(sarifPlaceholder.ReplaceAllString(text, "{$0}"), "](", "] (")}
}

// sarifLocation always names a file, since GitHub refuses a log in which one result has none.
func sarifLocation(m message) object {
	uri := url.URL{Path: filepath.ToSlash(cmp.Or(m.file, "."))}
	resources := []object{}
	for _, address := range m.addresses {
		resources = append(resources, object{"fullyQualifiedName": address, "kind": "resource"})
	}
	return object{
		"physicalLocation": object{"artifactLocation": object{"uri": uri.String()}, "region": object{"startLine": max(m.line, 1)}},
		"logicalLocations": resources,
	}
}
