package render

import (
	"fmt"
	"strings"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

func (p *page) suggestions(suggestions []report.Suggestion, advice []string) {
	if len(suggestions) == 0 {
		p.section("Advice", advice)
		return
	}
	p.heading("What would fit")
	for i, suggestion := range suggestions {
		p.suggestion(fmt.Sprintf("  %d. ", i+1), suggestion)
	}
	for _, text := range advice {
		p.prose(2, text)
	}
}

func (p *page) suggestion(lead string, s report.Suggestion) {
	indent := len(lead)
	destroys := len(s.Destroys) > 0
	if destroys {
		p.flow(lead+p.paint("DESTROYS", color.FgRed, color.Bold)+" ", indent+2, listed(s.Destroys, mostAddresses))
		lead = spaces(indent)
	}
	summary := words(s.Summary)
	if s.NeedsOperator {
		summary = append(summary, "(needs an operator)")
	}
	if s.Source != nil {
		summary = append(summary, p.paint(fmt.Sprintf("(%s:%d)", s.Source.File, s.Source.Line), color.Faint))
	}
	p.flow(lead, indent, summary)
	// What destroys something must not be one paste away.
	if s.Command != "" && len(s.Steps) == 0 && !destroys {
		p.command(indent+2, s.Command)
	}
	for i, step := range s.Steps {
		if step.Command != "" && !destroys {
			p.command(indent+2, step.Command)
		} else {
			p.prose(indent+2, fmt.Sprintf("Step %d: %s", i+1, describeStep(step)))
		}
	}
	for _, detail := range s.Detail {
		p.prose(indent, detail)
	}
}

func describeStep(step report.Step) string {
	text := "the whole plan"
	if len(step.Targets) > 0 {
		text = strings.Join(step.Targets, ", ")
	}
	if step.Parallelism > 0 {
		text += fmt.Sprintf(", %d at a time", step.Parallelism)
	}
	return text
}
