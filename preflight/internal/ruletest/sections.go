package ruletest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// WithoutEachSection holds a verdict against gaps in its snapshot. It removes each
// section in turn, and then denies it.
//
// A plan that fails must not pass then, even with every rule waived but those that
// it fails by. A plan that passes must not fail.
func WithoutEachSection(t *testing.T, snapshot *cloud.Snapshot, p *plan.Plan) {
	t.Helper()
	whole := Check(t, snapshot, preflight.Options{}, p)
	options := preflight.Options{AllowUnchecked: rulesThatDidNotFail(whole)}
	for what, spoilt := range spoilings(t, snapshot) {
		result := Check(t, spoilt, options, p)
		switch {
		case whole.Verdict == report.Pass && result.Verdict == report.Fail:
			t.Errorf("%s, a plan that fits fails: %s", what, result.Summary)
		case (whole.Verdict == report.Fail || whole.Verdict == report.Risk) && result.Verdict == report.Pass:
			t.Errorf("%s, %q becomes %q", what, Outcome(whole), Outcome(result))
		}
	}
}

func rulesThatDidNotFail(result *report.Report) []string {
	var names []string
	for _, known := range preflight.Rules() {
		failed := slices.ContainsFunc(result.Findings, func(f report.Finding) bool {
			return f.Rule == known.Name && f.Severity != report.SeverityNote
		})
		if !failed {
			names = append(names, known.Name)
		}
	}
	return names
}

// spoilings returns copies of the snapshot that each lack one thing, by what that is.
// It works on the saved form, so that it finds the sections of any cloud.
func spoilings(t *testing.T, snapshot *cloud.Snapshot) map[string]*cloud.Snapshot {
	var saved bytes.Buffer
	if err := snapshot.Encode(&saved); err != nil {
		t.Fatal(err)
	}
	var document map[string]any
	if err := json.Unmarshal(saved.Bytes(), &document); err != nil {
		t.Fatal(err)
	}
	all := map[string]*cloud.Snapshot{}
	try := func(what string, parent map[string]any, key string, replacement any) {
		original := parent[key]
		parent[key] = replacement
		data, err := json.Marshal(document)
		if err != nil {
			t.Fatal(err)
		}
		all[what] = decode(t, data)
		parent[key] = original
	}
	for key, value := range document {
		if _, isCloud := value.([]any); isCloud {
			try("without all of "+key, document, key, nil)
		}
	}
	eachSection("", document, func(path string, parent map[string]any, key string) {
		try("without "+path, parent, key, nil)
		try("with "+path+" denied", parent, key, cloud.Section[any]{Status: cloud.Denied, Reason: "403"})
	})
	return all
}

// eachSection visits the sections that were read, those inside others included.
func eachSection(path string, value any, visit func(path string, parent map[string]any, key string)) {
	switch value := value.(type) {
	case []any:
		for i, item := range value {
			eachSection(fmt.Sprintf("%s[%d]", path, i), item, visit)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			child, _ := value[key].(map[string]any)
			if child["status"] == string(cloud.Read) {
				visit(path+"."+key, value, key)
			}
			eachSection(path+"."+key, value[key], visit)
		}
	}
}

func decode(t testing.TB, data []byte) *cloud.Snapshot {
	t.Helper()
	snapshot, err := cloud.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	return snapshot
}
