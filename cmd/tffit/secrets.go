package main

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
)

// withoutSecrets takes the value off each -var that tffit has no need to show, and returns
// the names of those. A command then reads them from the shell, and stops if one is not
// set. Leaving them out would let the apply take a default instead.
func withoutSecrets(args []string, plans []*plan.Plan) (kept, withheld []string) {
	for _, arg := range args {
		assignment, isVar := strings.CutPrefix(arg, "-var=")
		name, value, assigns := strings.Cut(assignment, "=")
		isShown := func(p *plan.Plan) bool { return p.Shows(name, value) }
		switch {
		case !isVar || slices.ContainsFunc(plans, isShown):
			kept = append(kept, arg)
		case assigns:
			kept = append(kept, "-var="+name)
			withheld = append(withheld, name)
		}
	}
	return kept, slices.Compact(slices.Sorted(slices.Values(withheld)))
}
