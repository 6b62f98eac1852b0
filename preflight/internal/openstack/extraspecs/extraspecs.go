// Package extraspecs reads the language of extra specs, which Nova's and Cinder's
// filters share.
package extraspecs

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// Matches applies a spec such as "<in> ssd" or ">= 4" to a value.
func Matches(value, spec string) bool {
	words := strings.Fields(spec)
	if len(words) < 2 {
		return value == spec
	}
	operator := words[0]
	operands := words[1:]
	switch operator {
	case "<or>":
		return slices.Contains(operands, value) && value != operator
	case "<in>":
		return strings.Contains(value, operands[0])
	case "<all-in>":
		return !slices.ContainsFunc(operands, func(part string) bool { return !strings.Contains(value, part) })
	case "<is>":
		return IsTrue(value) == IsTrue(operands[0])
	case "s==", "s!=", "s<", "s<=", "s>", "s>=":
		return holds(operator[1:], strings.Compare(value, operands[0]))
	case "=", "==", "!=", ">=", "<=":
		have, haveErr := strconv.ParseFloat(value, 64)
		want, wantErr := strconv.ParseFloat(operands[0], 64)
		return haveErr == nil && wantErr == nil && holds(operator, cmp.Compare(have, want))
	}
	return value == spec
}

// MatchesAny reports whether one of the values matches the spec.
func MatchesAny(values []string, spec string) bool {
	return slices.ContainsFunc(values, func(value string) bool { return Matches(value, spec) })
}

// IsTrue reads a boolean in the spellings that OpenStack accepts.
func IsTrue(text string) bool {
	return slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(text))
}

func holds(operator string, order int) bool {
	switch operator {
	case "==":
		return order == 0
	case "!=":
		return order != 0
	case "<":
		return order < 0
	case "<=":
		return order <= 0
	case ">":
		return order > 0
	}
	// A bare "=" means "at least".
	return order >= 0
}

// InScope returns the key of a spec that is unscoped or has this scope.
func InScope(key, scope string) (string, bool) {
	rest, scoped := strings.CutPrefix(key, scope+":")
	if scoped {
		return rest, true
	}
	return key, !strings.Contains(key, ":")
}

// SplitList splits a list at commas and white space.
func SplitList(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(", \n\t", r) })
}
