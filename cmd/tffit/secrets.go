package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/plan"
)

// Many configurations forget to mark a password as sensitive.
var secretName = regexp.MustCompile(`(?i)passw|passphrase|secret|token|credential|(private|api|access)_?key|user_?data`)

// withoutSecrets drops each -var that must not be printed, and returns their names.
// Hiding the value alone would leave a command that sets a wrong one.
func withoutSecrets(args []string, plans []*plan.Plan) (kept, withheld []string) {
	var declared map[string]bool
	for _, arg := range args {
		assignment, isVar := strings.CutPrefix(arg, "-var=")
		if isVar && declared == nil {
			declared = sensitiveVariables(plans)
		}
		name, value, _ := strings.Cut(assignment, "=")
		switch {
		case !isVar:
			kept = append(kept, arg)
		case declared[name] || secretName.MatchString(name) || slices.ContainsFunc(plans, func(p *plan.Plan) bool { return p.Redact(value) != value }):
			if !slices.Contains(withheld, name) {
				withheld = append(withheld, name)
			}
		default:
			kept = append(kept, arg)
		}
	}
	return kept, withheld
}

// sensitiveVariables reads the HCL that is at hand. A plan does not hold the value
// of an ephemeral variable, and Redact knows neither numbers nor short strings.
func sensitiveVariables(plans []*plan.Plan) map[string]bool {
	folders := []string{"."}
	for _, p := range plans {
		folders = append(folders, p.Name, filepath.Dir(p.Name))
		for _, change := range p.Changes {
			if change.Address.Module == "" && change.Block.File != "" {
				folders = append(folders, filepath.Dir(change.Block.File))
				break
			}
		}
	}
	slices.Sort(folders)
	names := map[string]bool{}
	for _, folder := range slices.Compact(folders) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if isConfiguration(entry.Name()) {
				addSensitive(names, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return names
}

// addSensitive passes over faults in the file, which are for the engine to report.
func addSensitive(names map[string]bool, path string) {
	parse := hclparse.NewParser().ParseHCLFile
	if filepath.Ext(path) == ".json" {
		parse = hclparse.NewParser().ParseJSONFile
	}
	file, _ := parse(path)
	if file == nil {
		return
	}
	content, _, _ := file.Body.PartialContent(&hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{{Type: "variable", LabelNames: []string{"name"}}}})
	for _, block := range content.Blocks {
		marks, _, _ := block.Body.PartialContent(&hcl.BodySchema{Attributes: []hcl.AttributeSchema{{Name: "sensitive"}, {Name: "ephemeral"}}})
		for _, mark := range marks.Attributes {
			if value, _ := mark.Expr.Value(nil); !value.RawEquals(cty.False) {
				names[block.Labels[0]] = true
			}
		}
	}
}
