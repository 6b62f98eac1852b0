package render

import (
	"fmt"

	"github.com/fatih/color"

	"github.com/tffit/tffit/preflight/report"
)

var severityColors = map[report.Severity]color.Attribute{
	report.SeverityFail: color.FgRed,
	report.SeverityRisk: color.FgYellow,
	report.SeverityNote: color.FgBlue,
}

func (p *page) finding(f report.Finding, headline string, severalInputs bool) {
	p.blank()
	p.findingTitle(f, origin(f, severalInputs))
	if f.Summary != headline {
		p.prose(2, f.Summary)
	}
	for _, sentence := range reasoning(f) {
		p.prose(2, sentence)
	}
	p.flow("  Also blocked: ", 4, listed(grouped(f.BlockedInstances, f.Blocks), mostAddresses))
	if f.Places != nil && len(f.Places.Rows) > 0 {
		p.blank()
		p.places(f.Places, "this plan")
		if f.Fix != "" {
			p.blank()
		}
	}
	p.flow("  "+p.paint("Fix:", color.Bold)+" ", 4, words(f.Fix))
}

func (p *page) findingTitle(f report.Finding, origin string) {
	label := p.paint(findingLabel(f), severityColors[f.Severity], color.Bold)
	instances := listed(grouped(f.Instances, f.Addresses), mostAddresses)
	origin = p.paint(origin, color.Faint)
	if len(instances) == 1 && p.spread(label+"  "+instances[0], origin) {
		return
	}
	if !p.spread(label, origin) {
		p.line(label + "  " + origin)
	}
	p.flow("  ", 2, instances)
}

// origin says where to look for the resource, as far as the report knows.
func origin(f report.Finding, severalInputs bool) string {
	switch {
	case f.Source != nil && severalInputs:
		return fmt.Sprintf("%s, %s:%d", f.Input, f.Source.File, f.Source.Line)
	case f.Source != nil:
		return fmt.Sprintf("%s:%d", f.Source.File, f.Source.Line)
	case severalInputs:
		return f.Input
	}
	return ""
}

func grouped(instances, resources []string) []string {
	if len(instances) > 0 {
		return instances
	}
	return resources
}
