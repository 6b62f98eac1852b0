package funcs

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"gopkg.in/yaml.v3"
)

// growth estimates the result of each function that can give far more than it
// takes. range needs none: cty stops it at 1024 elements, as in Terraform.
var growth = map[string]func(args []cty.Value) (size, error){
	"csvdecode":  func(args []cty.Value) (size, error) { return separated(args[0], ",\n"), nil },
	"format":     func(args []cty.Value) (size, error) { return formatted(args, 1), nil },
	"formatlist": formatlistGrowth,
	"indent":     indentGrowth,
	"join":       joinGrowth,
	"jsondecode": jsonGrowth,
	"parseint":   parseintGrowth,
	"regexall":   regexallGrowth,
	"replace":    replaceGrowth,
	"setproduct": setproductGrowth,
	"split":      splitGrowth,
	"transpose":  transposeGrowth,
	"yamldecode": yamlGrowth,
}

// count is the length of a known collection, and else zero.
func count(value cty.Value) float64 {
	if !value.IsKnown() || value.IsNull() || !value.CanIterateElements() {
		return 0
	}
	return float64(value.LengthInt())
}

func setproductGrowth(args []cty.Value) (size, error) {
	rows := 1.0
	for _, arg := range args {
		rows *= count(arg)
	}
	return size{values: rows * float64(len(args)+1)}, nil
}

var formatVerb = regexp.MustCompile(`%[-+# 0]*([0-9]*)(?:\.([0-9]*))?(\[[0-9]+\])?.`)

func formatted(args []cty.Value, rows float64) size {
	spec := args[0].AsString()
	bytes, largest := rows*float64(len(spec)), 0.0
	for _, arg := range args[1:] {
		all := sizeOf(arg).bytes
		if rows > 1 && count(arg) == 0 {
			all *= rows
		}
		bytes, largest = bytes+all, max(largest, all)
	}
	verbs := formatVerb.FindAllStringSubmatch(spec, mostValues+1)
	for _, verb := range verbs {
		// An empty width reads as zero, and one out of range as infinite.
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		bytes += rows * (width + precision)
		if verb[3] != "" {
			bytes += largest
		}
	}
	return size{values: float64(len(verbs)), bytes: bytes}
}

func formatlistGrowth(args []cty.Value) (size, error) {
	rows := 1.0
	for _, arg := range args[1:] {
		rows = max(rows, count(arg))
	}
	return formatted(args, rows), nil
}

func indentGrowth(args []cty.Value) (size, error) {
	spaces, _ := args[0].AsBigFloat().Float64()
	return size{bytes: spaces * float64(1+strings.Count(args[1].AsString(), "\n"))}, nil
}

func joinGrowth(args []cty.Value) (size, error) {
	var items float64
	for _, list := range args[1:] {
		items += count(list)
	}
	return size{bytes: items * float64(len(args[0].AsString()))}, nil
}

func splitGrowth(args []cty.Value) (size, error) {
	return size{values: float64(strings.Count(args[1].AsString(), args[0].AsString()))}, nil
}

func parseintGrowth(args []cty.Value) (size, error) {
	if args[0].Type() == cty.String && len(args[0].AsString()) > mostBits {
		return size{}, errTooManyBits
	}
	return size{}, nil
}

// matches counts no further than the limit. A bad pattern is the function's to report.
func matches(pattern, text string) (found, groups float64) {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return 0, 0
	}
	perMatch := compiled.NumSubexp() + 1
	return float64(len(compiled.FindAllStringIndex(text, mostValues/perMatch+1))), float64(perMatch)
}

func regexallGrowth(args []cty.Value) (size, error) {
	found, groups := matches(args[0].AsString(), args[1].AsString())
	return size{values: found * groups}, nil
}

func replaceGrowth(args []cty.Value) (size, error) {
	text, old, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	pattern, isPattern := slashed(old)
	if !isPattern {
		return size{bytes: float64(strings.Count(text, old)) * float64(len(replacement))}, nil
	}
	found, groups := matches(pattern, text)
	copied := float64(strings.Count(replacement, "$")) * float64(len(text))
	return size{values: found * groups, bytes: found*float64(len(replacement)) + copied}, nil
}

func transposeGrowth(args []cty.Value) (size, error) {
	var total size
	for key, list := range args[0].Elements() {
		list, _ = list.Unmark()
		total.bytes += count(list) * float64(len(key.AsString()))
	}
	return total, nil
}

func separated(text cty.Value, separators string) size {
	var total size
	for _, separator := range separators {
		total.values += float64(strings.Count(text.AsString(), string(separator)))
	}
	return total
}

// jsonGrowth also bounds the depth, since cty reads each level anew.
func jsonGrowth(args []cty.Value) (size, error) {
	var total size
	text, depth, quoted := args[0].AsString(), 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			total.values++
			if depth++; depth > mostDepth {
				return total, errTooDeep
			}
		case c == ']' || c == '}':
			depth--
		case c == ',':
			total.values++
		}
	}
	return total, nil
}

// yamlGrowth expands aliases, with which a few lines can stand for billions of values.
func yamlGrowth(args []cty.Value) (size, error) {
	text := args[0].AsString()
	total := separated(args[0], ",\n")
	if total.check() != nil || !strings.ContainsAny(text, "*[{-?") {
		return total, nil
	}
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil && strings.Contains(err.Error(), "exceeded max depth") {
		return total, errTooDeep
	}
	total = size{}
	err := total.addYAML(&root, 0)
	return total, err
}

func (s *size) addYAML(node *yaml.Node, depth int) error {
	if depth > mostDepth {
		return errTooDeep
	}
	if node.Alias != nil {
		return s.addYAML(node.Alias, depth+1)
	}
	s.values, s.bytes = s.values+1, s.bytes+float64(len(node.Value))
	for _, child := range node.Content {
		if err := s.addYAML(child, depth+1); err != nil {
			return err
		}
	}
	return s.check()
}
