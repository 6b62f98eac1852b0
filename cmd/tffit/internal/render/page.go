package render

import (
	"cmp"
	"io"
	"strings"

	"github.com/fatih/color"
)

const (
	narrowestPage = 40
	// Longer lines are hard to read, however wide the terminal.
	widestPage = 100
)

// A page lays out text for a terminal. Methods that take words expect them to
// be printable already; those that take prose or a command see to it.
type page struct {
	text    strings.Builder
	width   int
	colored bool
}

func newPage(options Options) *page {
	width := min(max(cmp.Or(options.Width, DefaultWidth), narrowestPage), widestPage)
	return &page{width: width, colored: options.Color}
}

func (p *page) writeTo(w io.Writer) error {
	_, err := io.WriteString(w, p.text.String())
	return err
}

// paint returns the text printable, and in colour if the page is.
func (p *page) paint(text string, attributes ...color.Attribute) string {
	if text = Printable(text); !p.colored || text == "" {
		return text
	}
	brush := color.New(attributes...)
	brush.EnableColor()
	return brush.Sprint(text)
}

func (p *page) line(text string) { p.text.WriteString(inert(strings.TrimRight(text, " ")) + "\n") }

func (p *page) blank() { p.line("") }

func (p *page) heading(title string) {
	p.blank()
	p.line(p.paint(title, color.Bold))
}

// flow wraps words after a lead, and indents the lines that follow.
func (p *page) flow(lead string, indent int, words []string) {
	if len(words) > 0 && columns(lead) > indent && columns(lead)+columns(words[0]) > p.width {
		p.line(lead)
		lead = spaces(indent)
	}
	for i, text := range wrap(words, p.width-columns(lead), p.width-indent) {
		if i > 0 {
			lead = spaces(indent)
		}
		p.line(lead + text)
	}
}

// prose writes a sentence. The hanging indent shows where the next one starts.
func (p *page) prose(indent int, text string) { p.flow(spaces(indent), indent+2, words(text)) }

// command is never wrapped, so that it can be copied.
func (p *page) command(indent int, text string) { p.line(spaces(indent) + p.paint(text, color.FgCyan)) }

// spread puts an aside at the right edge of the line, if both fit there.
func (p *page) spread(text, aside string) bool {
	gap := p.width - columns(text) - columns(aside)
	if gap < 2 {
		return false
	}
	p.line(text + spaces(gap) + aside)
	return true
}

func spaces(count int) string { return strings.Repeat(" ", count) }
