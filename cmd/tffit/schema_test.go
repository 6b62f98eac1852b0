package main

import (
	"bytes"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/tffit/tffit/preflight/report"
)

func reportSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	schema, err := compiler.Compile("../../docs/report.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestSchemaHasEveryFieldOfTheReport(t *testing.T) {
	compareWithSchema(t, "report", reflect.TypeFor[report.Report](), reportSchema(t))
}

func compareWithSchema(t *testing.T, path string, kind reflect.Type, schema *jsonschema.Schema) {
	switch {
	case schema.Ref != nil:
		compareWithSchema(t, path, kind, schema.Ref)
	case kind.Kind() == reflect.Pointer:
		compareWithSchema(t, path, kind.Elem(), schema)
	case kind.Kind() == reflect.Slice && schema.Items2020 == nil:
		t.Errorf("%s is a list, but not in the schema", path)
	case kind.Kind() == reflect.Slice:
		compareWithSchema(t, path, kind.Elem(), schema.Items2020)
	case kind.Kind() == reflect.Struct && kind.PkgPath() != "time":
		left := maps.Clone(schema.Properties)
		for i := range kind.NumField() {
			name, optional, _ := strings.Cut(kind.Field(i).Tag.Get("json"), ",")
			if left[name] == nil || slices.Contains(schema.Required, name) != (optional == "") {
				t.Errorf("%s.%s is missing from the schema, or the two disagree on whether it is required", path, name)
				continue
			}
			compareWithSchema(t, path+"."+name, kind.Field(i).Type, left[name])
			delete(left, name)
		}
		for name := range left {
			t.Errorf("%s.%s is promised by the schema, but is not in the report", path, name)
		}
	}
}

func TestEveryScenariosReportValidates(t *testing.T) {
	schema := reportSchema(t)
	captures, err := filepath.Glob("../../testdata/lab/openstack/scenarios/*/replay")
	if err != nil || len(captures) == 0 {
		t.Fatalf("no captures: %v", err)
	}
	for _, capture := range captures {
		for _, identity := range []string{"admin.json", "member.json"} {
			var stdout, stderr bytes.Buffer
			args := []string{"check", filepath.Join(capture, "plan.json"), "--snapshot", filepath.Join(capture, identity), "--format=json"}
			run(t.Context(), args, &terminal{stdout: &stdout, stderr: &stderr})
			decoded, err := jsonschema.UnmarshalJSON(&stdout)
			if err == nil {
				err = schema.Validate(decoded)
			}
			if err != nil {
				t.Errorf("%s as %s: %v %s", capture, identity, err, &stderr)
			}
		}
	}
}
