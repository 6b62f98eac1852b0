package openstack

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// matchesSpec applies an extra spec such as "<in> ssd" or ">= 4" to a value, in
// the language that Nova's and Cinder's filters share.
func matchesSpec(value, spec string) bool {
	words := strings.Fields(spec)
	if len(words) < 2 {
		return value == spec
	}
	operator, operands := words[0], words[1:]
	switch operator {
	case "<or>":
		return slices.Contains(operands, value) && value != operator
	case "<in>":
		return strings.Contains(value, operands[0])
	case "<all-in>":
		return !slices.ContainsFunc(operands, func(part string) bool { return !strings.Contains(value, part) })
	case "<is>":
		return settings{"": value}.flag("", false) == settings{"": operands[0]}.flag("", false)
	case "s==", "s!=", "s<", "s<=", "s>", "s>=":
		return holds(operator[1:], strings.Compare(value, operands[0]))
	case "=", "==", "!=", ">=", "<=":
		have, err1 := strconv.ParseFloat(value, 64)
		want, err2 := strconv.ParseFloat(operands[0], 64)
		return err1 == nil && err2 == nil && holds(operator, cmp.Compare(have, want))
	}
	return value == spec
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

// scopedKey returns the key of a spec that is unscoped or has this scope.
func scopedKey(key, scope string) (string, bool) {
	if rest, scoped := strings.CutPrefix(key, scope+":"); scoped {
		return rest, true
	}
	return key, !strings.Contains(key, ":")
}
