package render

import (
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

// A gapGroup is what one cure would get checked.
type gapGroup struct {
	cure           string
	accepted       bool
	rules, reasons []string
	// particular means that a reason names a resource of the plan.
	particular bool
}

func groupByCure(gaps []report.Unchecked) []gapGroup {
	var groups []gapGroup
	for _, gap := range gaps {
		at := slices.IndexFunc(groups, func(g gapGroup) bool { return g.cure == gap.Cure && g.accepted == gap.Accepted })
		if at < 0 {
			at, groups = len(groups), append(groups, gapGroup{cure: gap.Cure, accepted: gap.Accepted})
		}
		groups[at].rules = appendNew(groups[at].rules, gap.Rule)
		groups[at].reasons = appendNew(groups[at].reasons, gap.Reason)
		if slices.ContainsFunc(gap.Addresses, func(address string) bool { return strings.Contains(gap.Reason, address) }) {
			groups[at].particular = true
		}
	}
	return groups
}

// cureSaysItAll holds where several rules each lack one answer of the cloud for
// the same cause. A tenant sees that at every run, so it has to be short.
func (g gapGroup) cureSaysItAll() bool {
	return len(g.rules) > 1 && len(g.reasons) == len(g.rules) && !g.particular && g.cure != ""
}

func appendNew(list []string, item string) []string {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

func (p *page) unchecked(gaps []report.Unchecked) {
	for _, group := range groupByCure(gaps) {
		p.blank()
		p.flow(p.paint(gapLabel(group.accepted)+":", color.Bold)+" ", 4, listed(group.rules, len(group.rules)))
		if !group.cureSaysItAll() {
			for _, reason := range group.reasons {
				p.flow("  - ", 4, words(reason))
			}
		}
		p.flow("  "+p.paint("Fix:", color.Bold)+" ", 4, words(group.cure))
	}
}
