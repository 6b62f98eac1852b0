package render

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

// Why writes explanations of failures, as JSON or else for the screen.
func (f Format) Why(w io.Writer, why *report.Why, options Options) error {
	if f.Name == "json" {
		return writeJSON(w, why, options)
	}
	return surveyPage("why", why.Survey, options, func(p *page) {
		for _, c := range why.Cases {
			p.explainCase(c, why.Summary)
		}
		if len(why.Healthy) > 0 {
			p.heading("No failure was found for")
			p.subjects(why.Healthy)
		}
	}).writeTo(w)
}

func (p *page) explainCase(c report.Case, headline string) {
	p.blank()
	if title := p.paint(c.Cause, color.FgRed, color.Bold); c.Summary == headline {
		p.line(title)
	} else {
		p.flow(title+"  ", 2, words(c.Summary))
	}
	p.subjects(c.Subjects)
	if at := c.Subjects[0].At; c.Message != "" && at != "" {
		p.prose(2, fmt.Sprintf(`At %s the cloud said: "%s"`, at, c.Message))
	} else if c.Message != "" {
		p.prose(2, `The cloud said: "`+c.Message+`"`)
	}
	for _, evidence := range c.Evidence {
		p.prose(2, evidence)
	}
	if c.Now != nil {
		p.now(c.Now)
	}
	if len(c.Advice) > 0 {
		p.blank()
		p.line("  " + p.paint("What to do", color.Bold))
	}
	for _, advice := range c.Advice {
		p.flow("  - ", 4, words(advice))
	}
	if c.ForOperator != "" {
		p.blank()
		p.line("  " + p.paint("To send to the cloud's operator", color.Bold))
		p.flow("    ", 4, words(c.ForOperator))
	}
}

func (p *page) subjects(subjects []report.Subject) {
	shown := subjects[:min(len(subjects), mostAddresses)]
	width := 0
	for _, s := range shown {
		width = max(width, columns(Printable(s.Name)))
	}
	for _, s := range shown {
		name := Printable(s.Name)
		p.flow("  "+name+spaces(width-columns(name)+2), 4, []string{Printable(s.Status) + " ", p.paint(cmp.Or(s.Address, s.ID), color.Faint)})
	}
	if len(subjects) > len(shown) {
		p.prose(2, fmt.Sprintf("and %d more", len(subjects)-len(shown)))
	}
}

func (p *page) now(now *report.Now) {
	room := countOr(now.Room, "any number")
	if now.AtMost && now.Room != nil && *now.Room > 0 {
		room = "at most " + room
	}
	p.blank()
	p.prose(2, fmt.Sprintf("Now there is room for %s of %s.", room, now.Request))
	rows := [][]string{{"", strconv.Itoa(now.Total), "all " + now.Kind + "s"}}
	for _, filter := range now.Filters {
		rows = append(rows, []string{strconv.Itoa(filter.Removed), strconv.Itoa(filter.Left), Printable(filter.Reason)})
	}
	p.fitted([]string{"REMOVED", "LEFT", "FILTER"}, rows)
	if now.Places != nil && len(now.Places.Rows) > 0 {
		p.blank()
		p.hostsFor(now.Places)
	}
}
