package eval

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// ErrInternal marks a fault of the evaluator rather than of the configuration.
var ErrInternal = errors.New("tffit could not evaluate this configuration")

// A problem is a mistake at a place in the source. Its text holds no value and no
// line of the source, since either may be a secret. One that is returned can be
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

var quotedWords = regexp.MustCompile(`"[^"]*\w[^"]*"`)

// firstProblem returns nil if there is no error among the diagnostics.
func firstProblem(diagnostics hcl.Diagnostics) *problem {
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity != hcl.DiagError {
			continue
		}
		detail, _, _ := strings.Cut(diagnostic.Detail, "\n")
		// The library quotes what it could not read, and that may be a secret.
		detail = quotedWords.ReplaceAllString(detail, `"..."`)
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
		*err = errors.New(cause.String())
	default:
		// The text of a panic in cty may hold a value, and so a secret.
		*err = fmt.Errorf("%w (%T); check its plan instead", ErrInternal, cause)
	}
}

// sourceText returns a valid expression on one line, without its strings and comments.
func (c *Config) sourceText(at hcl.Range) string {
	const longest = 120
	source := at.SliceBytes(c.sources[at.Filename])
	tokens, _ := hclsyntax.LexExpression(source, "", hcl.InitialPos)
	var text strings.Builder
	end := 0
	for _, token := range tokens {
		text.Write(source[end:token.Range.Start.Byte])
		end = token.Range.End.Byte
		switch token.Type {
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			text.WriteString("...")
		case hclsyntax.TokenComment:
			text.WriteString(" ")
		default:
			text.Write(token.Bytes)
		}
	}
	line := []rune(strings.Join(strings.Fields(text.String()), " "))
	if len(line) > longest {
		return string(line[:longest]) + "..."
	}
	return string(line)
}
