package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan/internal/eval"
)

// notes say where a real plan may have other values than this evaluation had.
func (p *planner) notes(result *eval.Result) (notes []string) {
	if len(result.Missing) > 0 {
		notes = append(notes, fmt.Sprintf("no value for var.%s; set it with -var %s=VALUE or -var-file FILE",
			strings.Join(result.Missing, ", var."), result.Missing[0]))
	}
	if len(result.Defaulted) > 0 && len(p.unreadFiles) > 0 {
		notes = append(notes, "variables were left at their defaults, and only -var-file would read "+strings.Join(p.unreadFiles, " or "))
	}
	return notes
}

// otherValues returns what else may set the variables, unless a -var-file stands
// in for it: files that a plain apply does not read either, and the doubt that a
// source which the apply does read casts on every default.
func otherValues(config *eval.Config, given []Variable) (unreadFiles []string, doubt eval.Doubt) {
	if slices.ContainsFunc(given, func(v Variable) bool { return v.File != "" }) {
		return nil, doubt
	}
	dir := config.Path(".")
	doubt.Cure = "check the plan instead, or give the values with -var-file"
	_, hasTerragrunt := config.Folder.Terragrunt()
	switch {
	case hasTerragrunt:
		doubt.Reason = "may be set by terragrunt.hcl"
	case config.Folder.Backend.Type == "cloud" || config.Folder.Backend.Type == "remote":
		doubt.Reason = "may be set by the remote workspace"
	}
	return namesIn(dir, func(name string) bool {
		name = strings.TrimSuffix(name, ".json")
		return strings.HasSuffix(name, ".tfvars") && name != "terraform.tfvars" && !strings.HasSuffix(name, ".auto.tfvars")
	}), doubt
}
