package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

// A gapGroup is what one cure would get checked.
type gapGroup struct {
	cure string
	// rules has a label for each rule, which says if only that one is accepted.
	rules []string
	// reasons has each cause once, and rulesOf the rules that it affects.
	reasons []string
	rulesOf map[string][]string
	// accepted and denied mean that all of its gaps are.
	accepted, denied bool
}

func groupByCure(gaps []report.Unchecked) []gapGroup {
	var cures []string
	byCure := map[string][]report.Unchecked{}
	for _, gap := range gaps {
		cures = appendNew(cures, gap.Cure)
		byCure[gap.Cure] = append(byCure[gap.Cure], gap)
	}
	var groups []gapGroup
	for _, cure := range cures {
		groups = append(groups, newGapGroup(byCure[cure]))
	}
	return groups
}

func newGapGroup(gaps []report.Unchecked) gapGroup {
	group := gapGroup{
		cure:     gaps[0].Cure,
		rulesOf:  map[string][]string{},
		accepted: !slices.ContainsFunc(gaps, func(gap report.Unchecked) bool { return !gap.Accepted }),
		denied:   !slices.ContainsFunc(gaps, func(gap report.Unchecked) bool { return !gap.Denied }),
	}
	for _, gap := range gaps {
		label := gap.Rule
		if gap.Accepted && !group.accepted {
			label += " (accepted)"
		}
		group.rules = appendNew(group.rules, label)
		if group.rulesOf[gap.Reason] == nil {
			group.reasons = append(group.reasons, gap.Reason)
		}
		group.rulesOf[gap.Reason] = appendNew(group.rulesOf[gap.Reason], gap.Rule)
	}
	return group
}

// causes returns the first reasons. One that affects only some of the group's rules names them.
func (g gapGroup) causes() []string {
	const most = 10
	var causes []string
	for _, reason := range g.reasons[:min(len(g.reasons), most)] {
		rules := g.rulesOf[reason]
		if len(rules) < len(g.rules) {
			causes = append(causes, fmt.Sprintf("%s (%s)", reason, strings.Join(rules, ", ")))
		} else {
			causes = append(causes, reason)
		}
	}
	if len(g.reasons) > most {
		causes = append(causes, fmt.Sprintf("and %d more", len(g.reasons)-most))
	}
	return causes
}

// cureSaysItAll holds where the cloud refused several reads for want of the same
// rights. A tenant sees that at every run, so it has to be short.
func (g gapGroup) cureSaysItAll() bool {
	return g.denied && len(g.rules) > 1 && len(g.reasons) > 1 && g.cure != ""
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
			for _, cause := range group.causes() {
				p.flow("  - ", 4, words(cause))
			}
		}
		p.flow("  "+p.paint("Fix:", color.Bold)+" ", 4, words(group.cure))
	}
}
