package preflight_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/preflight"
)

func TestEveryRuleHasItsTexts(t *testing.T) {
	for _, rule := range preflight.Rules() {
		if rule.Name == "" || rule.Summary == "" || len(rule.Clouds) == 0 || strings.HasSuffix(rule.Doc, ":") {
			t.Errorf("a rule lacks its name, summary, cloud or text: %+v", rule)
		}
	}
}

// The Data of a section that was not read is a zero value, which looks like an empty cloud.
func TestSectionsAreReadOnlyAsFacts(t *testing.T) {
	mayRead := func(path string) bool {
		return strings.HasSuffix(path, "_test.go") || strings.HasSuffix(filepath.Dir(path), "test") ||
			path == filepath.Join("internal", "rule", "fact.go")
	}
	files := token.NewFileSet()
	checked := 0
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" || mayRead(path) {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err != nil {
			return err
		}
		checked++
		for node := range ast.Preorder(file) {
			field, is := node.(*ast.SelectorExpr)
			// An address has a field of the same name.
			if is && field.Sel.Name == "Data" && !strings.HasSuffix(types.ExprString(field.X), "ddress") {
				t.Errorf("%s: read the section with rule.Read", files.Position(field.Pos()))
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("%d files were checked: %v", checked, err)
	}
}
