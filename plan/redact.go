package plan

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Shorter values cannot be told from ordinary words and figures.
const shortestSecret = 4

// Redact returns the text with each of the plan's sensitive values replaced.
func (p *Plan) Redact(text string) string {
	for _, secret := range p.secrets {
		text = replaceWord(text, secret, "(sensitive)")
	}
	return text
}

func replaceWord(text, word, replacement string) string {
	for from := 0; ; {
		at := strings.Index(text[from:], word)
		if at < 0 {
			return text
		}
		start, end := from+at, from+at+len(word)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		if inWord(before) || inWord(after) {
			from = start + 1
			continue
		}
		text, from = text[:start]+replacement+text[end:], start+len(replacement)
	}
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// secretSet collects the strings that a plan marks as sensitive.
type secretSet map[string]struct{}

// add walks a value and its mask, in which true covers a whole subtree.
func (s secretSet) add(value, mask any) {
	whole := mask == true
	switch value := value.(type) {
	case string:
		if whole && len(value) >= shortestSecret {
			s[value] = struct{}{}
		}
	case map[string]any:
		masks, _ := mask.(map[string]any)
		if whole {
			for _, item := range value {
				s.add(item, true)
			}
		}
		for name, mask := range masks {
			s.add(value[name], mask)
		}
	case []any:
		masks, _ := mask.([]any)
		// The mask of a raw state names only some indexes.
		byIndex, _ := mask.(map[string]any)
		for i, item := range value {
			switch {
			case whole:
				s.add(item, true)
			case i < len(masks):
				s.add(item, masks[i])
			case byIndex != nil:
				s.add(item, byIndex[strconv.Itoa(i)])
			}
		}
	}
}

// longestFirst keeps a secret from surviving in part because it holds another.
func (s secretSet) longestFirst() []string {
	var list []string
	for secret := range s {
		list = append(list, secret)
	}
	slices.SortFunc(list, func(a, b string) int {
		if len(a) != len(b) {
			return len(b) - len(a)
		}
		return strings.Compare(a, b)
	})
	return list
}
