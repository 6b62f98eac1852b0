package render

import (
	"cmp"
	"encoding/xml"
	"fmt"
	"io"
	"strings"

	"github.com/tffit/tffit/preflight/report"
)

type junitSuites struct {
	XMLName xml.Name `xml:"testsuites"`
	junitTally
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitTally
	Skipped int         `xml:"skipped,attr"`
	Cases   []junitCase `xml:"testcase"`
}

type junitTally struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitOutcome `xml:"failure"`
	Error   *junitOutcome `xml:"error"`
	Skipped *junitOutcome `xml:"skipped"`
	Output  string        `xml:"system-out,omitempty"`
}

type junitOutcome struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// junitReport has a case for each finding and gap, and one that always passes for
// the headline, since a report without tests is an error to some readers.
func junitReport(w io.Writer, r *report.Report, options Options) error {
	suite := junitSuite{Cases: []junitCase{{Name: "summary", Class: "tffit", Output: strings.Join(verdictLines(r, options), "\n")}}}
	seen := map[[2]string]int{}
	for _, m := range messages(r, options) {
		test := junitCase{
			Name: strings.TrimSpace(m.rule + " " + addressList(m.addresses)), Class: cmp.Or(m.input, "tffit"),
			File: Printable(m.file), Line: m.line,
		}
		// GitLab keeps only one of the cases that share a name.
		key := [2]string{test.Class, test.Name}
		if seen[key]++; seen[key] > 1 {
			test.Name += fmt.Sprintf(" (%d)", seen[key])
		}
		outcome := &junitOutcome{Message: m.lines[0], Text: m.text()}
		switch {
		case m.accepted:
			test.Skipped = outcome
			suite.Skipped++
		case m.unchecked:
			test.Error, outcome.Type = outcome, "unchecked"
			suite.Errors++
		case m.severity == report.SeverityNote:
			test.Output = outcome.Text
		default:
			test.Failure, outcome.Type = outcome, Printable(string(m.severity))
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, test)
	}
	suite.Name, suite.Tests = "tffit", len(suite.Cases)
	encoded, err := xml.MarshalIndent(junitSuites{junitTally: suite.junitTally, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "%s%s\n", xml.Header, encoded)
	return err
}
