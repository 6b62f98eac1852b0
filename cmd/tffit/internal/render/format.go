// Package render turns a report into text, one file for each format.
//
// Names and messages in a report come from plans and clouds, so every format
// must keep them from being read as markup or as terminal escapes.
package render

import (
	"io"
	"time"

	"github.com/tffit/tffit/preflight/report"
)

// DefaultWidth is the width of output that does not go to a terminal.
const DefaultWidth = 80

// Options says how the output should look. The zero value suits a pipe.
type Options struct {
	// Width is that of the terminal, in columns.
	Width int
	Color bool
	// AgeAt is the time at which to tell the snapshot's age. It is zero for a
	// live check.
	AgeAt time.Time
	// Version is tffit's, and Rules are all that it knows.
	Version string
	Rules   []report.Rule
	// InRepository, if not nil, turns a path of the report into the one that a
	// code host knows the file by. It reports false for what is no such file.
	InRepository func(path string) (string, bool)
}

// A Format is a value of --format.
type Format struct {
	Name   string
	Report func(io.Writer, *report.Report, Options) error
	// Rules and Rule are nil for a format that only suits reports.
	Rules func(io.Writer, []report.Rule, Options) error
	Rule  func(io.Writer, report.Rule, Options) error
}

// Formats returns every format, the default first.
func Formats() []Format {
	return []Format{
		{Name: "table", Report: tableReport, Rules: tableRules, Rule: tableRule},
		{Name: "json", Report: writeJSON[*report.Report], Rules: writeJSON[[]report.Rule], Rule: writeJSON[report.Rule]},
		{Name: "markdown", Report: Markdown},
		{Name: "sarif", Report: sarifReport},
		{Name: "junit", Report: junitReport},
		{Name: "github", Report: githubReport},
	}
}
