package eval

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// ErrInternal marks a fault of the evaluator rather than of the configuration.
var ErrInternal = errors.New("tffit could not evaluate this configuration")

// A problem is a mistake at a place in the source. One that is returned can be
// caught by try. One that is passed to panic ends the work; see Config.catch.
type problem struct {
	at   hcl.Range
	text string
	// local means that it may not arise where the real plan is made.
	local bool
}

func problemAt(at hcl.Range, format string, args ...any) *problem {
	return &problem{at: at, text: fmt.Sprintf(format, args...)}
}

func refuse(at hcl.Range, format string, args ...any) { panic(problemAt(at, format, args...)) }

func refuseOldSyntax(at hcl.Range, what string) {
	refuse(at, "%s is the syntax of Terraform 0.11, which tffit does not read; rewrite it with `terraform 0.12upgrade`", what)
}

// firstProblem returns nil if there is no error among the diagnostics.
func firstProblem(diagnostics hcl.Diagnostics) *problem {
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity != hcl.DiagError {
			continue
		}
		detail, _, _ := strings.Cut(diagnostic.Detail, "\n")
		found := &problem{text: strings.TrimRight(diagnostic.Summary+": "+detail, ".: ")}
		if diagnostic.Subject != nil {
			found.at = *diagnostic.Subject
		}
		return found
	}
	return nil
}

func must(diagnostics hcl.Diagnostics) {
	if found := firstProblem(diagnostics); found != nil {
		panic(found)
	}
}

func (p *problem) String() string {
	switch {
	case p.at.Filename == "":
		return p.text
	case p.at.Start.Line == 0:
		return p.at.Filename + ": " + p.text
	}
	return fmt.Sprintf("%s:%d: %s", p.at.Filename, p.at.Start.Line, p.text)
}

// catch is deferred by each entry point. Evaluation recurses through every kind
// of value, and a refusal must not be mistaken for an error that try may catch.
func (c *Config) catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *problem:
		*err = errors.New(cause.String() + c.snippet(cause.at))
	default:
		// The text of a panic in cty may hold a value, and so a secret.
		*err = fmt.Errorf("%w (%T); check its plan instead", ErrInternal, cause)
	}
}

var secretArgument = regexp.MustCompile(`(?i)((?:pass|secret|token|credential|_key|default)\w*"?\s*[=:]?\s*)["<].*`)

// snippet is empty for a file of variables, as those hold the secrets.
func (c *Config) snippet(at hcl.Range) string {
	line := 0
	for text := range bytes.Lines(c.sources[at.Filename]) {
		if line++; line == at.Start.Line && len(bytes.TrimSpace(text)) > 0 {
			return fmt.Sprintf("\n  %d | %s", line, excerpt(text))
		}
	}
	return ""
}

func excerpt(source []byte) string {
	const longest = 120
	text := strings.Join(strings.Fields(string(source[:min(len(source), 8*longest)])), " ")
	text = strings.Map(func(r rune) rune {
		if r < ' ' || r == 0x7f {
			return -1
		}
		return r
	}, secretArgument.ReplaceAllString(text, "${1}..."))
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

func (c *Config) sourceText(at hcl.Range) string {
	return excerpt(at.SliceBytes(c.sources[at.Filename]))
}
