package render

import (
	"io"
	"strings"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

func tableRules(w io.Writer, rules []report.Rule, options Options) error {
	p := newPage(options)
	indent := 0
	for _, rule := range rules {
		indent = max(indent, len(rule.Name)+2)
	}
	for _, rule := range rules {
		p.flow(p.paint(rule.Name, color.Bold)+spaces(indent-len(rule.Name)), indent, words(rule.Summary))
	}
	return p.writeTo(w)
}

func tableRule(w io.Writer, rule report.Rule, options Options) error {
	p := newPage(options)
	p.flow(p.paint(rule.Name, color.Bold)+"  ", len(rule.Name)+2, words(rule.Summary))
	p.blank()
	p.line(strings.TrimSpace(rule.Doc))
	p.blank()
	p.flow("Clouds: ", 2, listed(rule.Clouds, len(rule.Clouds)))
	return p.writeTo(w)
}
