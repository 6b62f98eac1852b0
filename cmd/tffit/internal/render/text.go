package render

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
	"github.com/olekukonko/tablewriter/pkg/twwidth"
)

// Printable spells out what a terminal would obey rather than show: escapes,
// line breaks and changes of direction.
func Printable(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if isPrintable(r) {
			safe.WriteRune(r)
		} else {
			safe.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return safe.String()
}

func isPrintable(r rune) bool { return unicode.IsGraphic(r) }

// inert keeps a CI runner from taking a line of its log for a command.
func inert(line string) string {
	if strings.HasPrefix(strings.TrimSpace(line), "::") {
		line = strings.Replace(line, "::", `\::`, 1)
	}
	return strings.ReplaceAll(line, "##[", `##\[`)
}

// Truncate returns printable text of at most this many columns.
func Truncate(text string, width int) string {
	return runewidth.Truncate(Printable(text), width, "...")
}

// columns measures text as it is shown, so colour takes no room.
func columns(text string) int { return twwidth.Width(text) }

// words splits prose for wrapping. A `quoted command` stays one word, so that
// it can be copied.
func words(prose string) []string {
	var list []string
	for fields := strings.Fields(Printable(prose)); len(fields) > 0; {
		length := 1
		if strings.Count(fields[0], "`")%2 == 1 {
			length += 1 + slices.IndexFunc(fields[1:], func(field string) bool { return strings.Contains(field, "`") })
		}
		list, fields = append(list, strings.Join(fields[:length], " ")), fields[length:]
	}
	return list
}

// listed returns items as words with commas between, and counts those beyond most.
func listed(items []string, most int) []string {
	var list []string
	for i, item := range items {
		switch {
		case i == len(items)-1:
			list = append(list, Printable(item))
		case i == most:
			return append(list, fmt.Sprintf("and %d more", len(items)-most))
		default:
			list = append(list, Printable(item)+",")
		}
	}
	return list
}

// wrap fills lines with words. One that is too long for a line is left whole.
func wrap(words []string, firstWidth, restWidth int) []string {
	var lines []string
	room := 0
	for _, word := range words {
		switch needed := columns(word); {
		case lines == nil:
			lines, room = []string{word}, firstWidth-needed
		case needed < room:
			lines[len(lines)-1] += " " + word
			room -= needed + 1
		default:
			lines, room = append(lines, word), restWidth-needed
		}
	}
	return lines
}

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}
