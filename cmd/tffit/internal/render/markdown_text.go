package render

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	markup = strings.NewReplacer(
		"&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`, "`", "\\`", "|", `\|`, "*", `\*`,
		"[", `\[`, "]", `\]`, "~", `\~`, "$", `\$`, "#", `\#`,
	)
	// An underscore inside a word is not emphasis, and names are full of them.
	outerUnderscores = regexp.MustCompile(`\b_+|_+\b`)
	blockStart       = regexp.MustCompile(`^(\d*)([-+=.):])(\s|$|[-=:])`)
	// Code hosts make mentions and links of these, even if they are escaped.
	autolink = regexp.MustCompile(`\B@|://|\bwww\.`)
)

// escaped returns Markdown that shows the text as it is, even at the start of a line.
func escaped(text string) string { return notABlock(escapedInline(text)) }

func notABlock(text string) string { return blockStart.ReplaceAllString(text, `$1\$2$3`) }

func escapedInline(text string) string {
	text = markup.Replace(strings.TrimSpace(Printable(text)))
	text = outerUnderscores.ReplaceAllStringFunc(text, func(run string) string { return strings.Repeat(`\_`, len(run)) })
	return autolink.ReplaceAllStringFunc(text, func(start string) string { return start[:1] + "&#8203;" + start[1:] })
}

// code falls back on HTML for what could end a code span, or mislead a lax reader of it.
func code(text string) string {
	if text == "" || strings.ContainsAny(text, "`|<") {
		return "<code>" + escapedInline(text) + "</code>"
	}
	return "`" + Printable(text) + "`"
}

func codeList(items []string) string {
	var shown []string
	for _, item := range items[:min(len(items), mostAddresses)] {
		shown = append(shown, code(item))
	}
	if len(items) > mostAddresses {
		shown = append(shown, fmt.Sprintf("and %d more", len(items)-mostAddresses))
	}
	return strings.Join(shown, ", ")
}

// withCommands escapes prose, but shows a `quoted command` in it as code.
func withCommands(prose string) string {
	list := words(prose)
	for i, word := range list {
		before, rest, _ := strings.Cut(word, "`")
		if command, after, closed := strings.Cut(rest, "`"); closed && strings.Count(word, "`") == 2 {
			list[i] = escapedInline(before) + code(command) + escapedInline(after)
		} else {
			list[i] = escapedInline(word)
		}
	}
	return notABlock(strings.Join(list, " "))
}

// fenced takes a fence that is longer than any in the command.
func fenced(indent, command string) string {
	fence := "```"
	for strings.Contains(command, fence) {
		fence += "`"
	}
	return indent + fence + "sh\n" + indent + inert(Printable(command)) + "\n" + indent + fence + "\n"
}
