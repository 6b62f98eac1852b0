package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/report"
)

// A message is a finding or a gap that stands alone, as a code host shows it.
// Its text is printable.
type message struct {
	rule, title string
	// lines start with a summary.
	lines     []string
	severity  report.Severity
	unchecked bool
	accepted  bool
	input     string
	addresses []string
	// file is empty if there is none to point at, and line is zero if it is not known.
	file string
	line int
}

func (m message) text() string { return strings.Join(m.lines, "\n") }

// messages has the findings, then the gaps. The suggestions hold for the whole
// report, and go with the first finding that counts.
func messages(r *report.Report, options Options) []message {
	var list []message
	several, first := severalInputs(r), slices.IndexFunc(r.Findings, counts)
	for i, f := range r.Findings {
		m := message{
			rule: f.Rule, title: findingLabel(f), lines: findingLines(f, several),
			severity: f.Severity, accepted: f.Accepted, input: f.Input, addresses: f.Addresses,
		}
		if i == first {
			m.lines = append(m.lines, adviceLines(r)...)
		}
		m.locate(f.Source, options)
		list = append(list, m)
	}
	for _, gap := range r.Unchecked {
		m := message{
			rule: gap.Rule, title: gapLabel(gap.Accepted) + ": " + gap.Rule, lines: []string{gapLabel(gap.Accepted) + ": " + gap.Reason},
			unchecked: true, accepted: gap.Accepted, input: inputOf(gap, r.Demand), addresses: gap.Addresses,
		}
		m.lines = append(m.lines, labelled("Fix: ", gap.Cure)...)
		m.locate(nil, options)
		list = append(list, m)
	}
	for i := range list {
		m := &list[i]
		m.rule, m.title, m.input = Printable(m.rule), Printable(m.title), Printable(m.input)
		for j := range m.lines {
			m.lines[j] = Printable(m.lines[j])
		}
	}
	return list
}

// locate points at the block, or without the HCL at the input.
func (m *message) locate(source *report.Source, options Options) {
	m.file = m.input
	if source != nil {
		m.file, m.line = source.File, source.Line
	}
	if options.InRepository != nil {
		var found bool
		if m.file, found = options.InRepository(m.file); !found {
			m.file, m.line = "", 0
		}
	}
}

func inputOf(gap report.Unchecked, demand []report.Demand) string {
	for _, d := range demand {
		if len(gap.Addresses) == 0 || d.Address == gap.Addresses[0] || strings.HasPrefix(d.Address, gap.Addresses[0]+"[") {
			return d.Input
		}
	}
	return ""
}

func findingLines(f report.Finding, severalInputs bool) []string {
	about := addressList(grouped(f.Instances, f.Addresses))
	if severalInputs && f.Input != "" {
		about += " in " + f.Input
	}
	return slices.Concat(
		[]string{f.Summary}, labelled("About: ", about), reasoning(f),
		labelled("Also blocked: ", addressList(grouped(f.BlockedInstances, f.Blocks))), labelled("Fix: ", f.Fix),
	)
}

func labelled(label, text string) []string {
	if text == "" {
		return nil
	}
	return []string{label + text}
}

func adviceLines(r *report.Report) (lines []string) {
	if len(r.Suggestions) > 0 {
		lines = append(lines, "What would fit:")
	}
	for i, s := range r.Suggestions {
		title := s.Summary + suggestionAsides(s)
		if len(s.Destroys) > 0 {
			title = "DESTROYS " + addressList(s.Destroys) + ". " + title
		}
		lines = append(lines, fmt.Sprintf("%d. %s", i+1, title))
		for _, step := range instructions(s) {
			lines = append(lines, "     "+step.text)
		}
		for _, detail := range s.Detail {
			lines = append(lines, "   "+detail)
		}
	}
	return append(lines, r.Advice...)
}

func suggestionAsides(s report.Suggestion) (text string) {
	if s.NeedsOperator {
		text = " (needs an operator)"
	}
	if s.Source != nil {
		text += fmt.Sprintf(" (%s:%d)", s.Source.File, s.Source.Line)
	}
	return text
}

// verdictLines are printable, and hold all that messages leaves out.
func verdictLines(r *report.Report, options Options) []string {
	lines := []string{strings.ToUpper(string(r.Verdict)) + ": " + r.Summary}
	for _, target := range r.Targets {
		lines = append(lines, "Target: "+targetName(target))
	}
	lines = append(lines, caveats(r, options.AgeAt)...)
	if !slices.ContainsFunc(r.Findings, counts) {
		lines = append(lines, adviceLines(r)...)
	}
	lines = append(lines, notJudgedLines(r)...)
	for _, assumption := range r.Assumptions {
		lines = append(lines, "Assumed: "+assumption)
	}
	for _, note := range r.Notes {
		lines = append(lines, "Note: "+note)
	}
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return lines
}
