// Package words writes counts, amounts and lists as a report shows them.
package words

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
)

// Count writes "1 server" or "3 servers".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Amount writes a figure with its unit, in a larger unit where that is exact.
func Amount(n int64, unit string) string {
	switch {
	case unit == "bytes" && n%(1<<20) == 0:
		return Amount(n>>20, "MiB")
	case unit == "MiB" && n%1024 == 0:
		return Amount(n/1024, "GiB")
	case unit == "":
		return strconv.FormatInt(n, 10)
	}
	return strconv.FormatInt(n, 10) + " " + unit
}

// List joins up to five names, and counts the rest.
func List(names []string) string {
	const most = 5
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Nearest returns the name that a misspelt one most likely meant, or "".
func Nearest(wrong string, names []string) string {
	best := ""
	least := max(2, len(wrong)/4) + 1
	for _, name := range names {
		distance := levenshtein.Distance(strings.ToLower(wrong), strings.ToLower(name), nil)
		if distance < least {
			best = name
			least = distance
		}
	}
	return best
}

// Total is Amount for a sum over many places, which reads better in whole GiB.
func Total(n int64, unit string) string {
	if unit == "MiB" && n > 10<<10 {
		n -= n % 1024
	}
	return Amount(n, unit)
}

// WithArticle writes "a server" or "an instance".
func WithArticle(noun string) string {
	if strings.ContainsRune("aeiou", rune(noun[0])) {
		return "an " + noun
	}
	return "a " + noun
}
