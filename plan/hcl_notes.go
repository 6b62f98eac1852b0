package plan

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan/internal/eval"
)

// notes say where a real plan may have other values than this evaluation had.
func (p *planner) notes(result *eval.Result, blocks *blockSet) (notes []string) {
	if len(result.Missing) > 0 {
		notes = append(notes, fmt.Sprintf("no value for var.%s; set it with -var %s=VALUE or -var-file FILE",
			strings.Join(result.Missing, ", var."), result.Missing[0]))
	}
	if len(result.Defaulted) > 0 && len(p.unreadFiles) > 0 {
		notes = append(notes, "variables were left at their defaults, and only -var-file would read "+strings.Join(p.unreadFiles, " or "))
	}
	if stale := p.staleInputs(result, blocks); len(stale) > 0 {
		notes = append(notes, staleNote+strings.Join(stale, ", "))
	}
	return notes
}

const staleNote = "not read again, and so taken from the state, which may be stale: "

// staleInputs names the data sources that feed a resource with what the state holds.
func (p *planner) staleInputs(result *eval.Result, blocks *blockSet) []string {
	stale, used := map[string]bool{}, map[string]bool{}
	for address, d := range p.decisions {
		if d.stale {
			stale[address.Block()] = true
		}
	}
	for _, instance := range result.Instances {
		if len(stale) == 0 || !instance.Last || instance.Address.Data {
			continue
		}
		for _, name := range blocks.ancestorsOf(instance.Block) {
			if stale[name] {
				used[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(used))
}

// withStaleNoteOf brings notes up to date with a plan that had more answers.
func withStaleNoteOf(later *Plan, notes []string) []string {
	isStale := func(note string) bool { return strings.HasPrefix(note, staleNote) }
	notes = slices.DeleteFunc(slices.Clone(notes), isStale)
	if at := slices.IndexFunc(later.Notes, isStale); at >= 0 {
		notes = append(notes, later.Notes[at])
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
	switch {
	case len(namesIn(dir, func(name string) bool { return name == "terragrunt.hcl" })) > 0:
		doubt.Reason = "may be set by terragrunt.hcl"
	case config.Backend == "cloud" || config.Backend == "remote":
		doubt.Reason = "may be set by the remote workspace"
	}
	return namesIn(dir, func(name string) bool {
		name = strings.TrimSuffix(name, ".json")
		return strings.HasSuffix(name, ".tfvars") && name != "terraform.tfvars" && !strings.HasSuffix(name, ".auto.tfvars")
	}), doubt
}
