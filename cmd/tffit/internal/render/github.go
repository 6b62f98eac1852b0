package render

import (
	"fmt"
	"io"
	"strings"

	"github.com/tffit/tffit/preflight/report"
)

// GitHub drops the annotations of a level beyond these, without a word.
const mostAnnotations = 10

var (
	commandData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// githubReport writes workflow commands, which become annotations.
func githubReport(w io.Writer, r *report.Report, options Options) error {
	byLevel := map[string][]message{"notice": {{title: "tffit", lines: verdictLines(r, options)}}}
	for _, m := range messages(r, options) {
		level := m.level("notice")
		byLevel[level] = append(byLevel[level], m)
	}
	var text strings.Builder
	for _, level := range []string{"error", "warning", "notice"} {
		for _, m := range folded(byLevel[level]) {
			properties := ""
			if m.file != "" {
				properties = "file=" + commandProperty.Replace(Printable(m.file)) + ","
			}
			if m.line > 0 {
				properties += fmt.Sprintf("line=%d,", m.line)
			}
			fmt.Fprintf(&text, "::%s %stitle=%s::%s\n", level, properties, commandProperty.Replace(m.title), commandData.Replace(m.text()))
		}
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// level takes the format's word for what does not bear on the verdict.
func (m message) level(lowest string) string {
	switch {
	case m.accepted || m.severity == report.SeverityNote:
		return lowest
	case m.severity == report.SeverityFail:
		return "error"
	}
	return "warning"
}

// folded lists in one last annotation those that would not be shown.
func folded(list []message) []message {
	if len(list) <= mostAnnotations {
		return list
	}
	shown, hidden := list[:mostAnnotations-1], list[mostAnnotations-1:]
	rest := message{title: fmt.Sprintf("tffit: %d more", len(hidden))}
	for _, m := range hidden {
		rest.lines = append(rest.lines, fmt.Sprintf("%s: %s (%s)", m.rule, m.lines[0], addressList(m.addresses)))
	}
	return append(shown, rest)
}
