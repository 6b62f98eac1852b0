package funcs

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

func texts() map[string]function.Function {
	text := func(name string) function.Parameter { return param(name, cty.String) }
	return map[string]function.Function{
		"endswith":    predicate(strings.HasSuffix),
		"startswith":  predicate(strings.HasPrefix),
		"strcontains": predicate(strings.Contains),
		"replace":     define(cty.String, replace, text("str"), text("substr"), text("replace")),
		"timecmp":     define(cty.Number, timecmp, text("timestamp_a"), text("timestamp_b")),

		// These differ from one run to the next.
		"bcrypt":        defineVariadic(cty.String, unknownText, new(param("cost", cty.Number)), text("str")),
		"plantimestamp": define(cty.String, unknownText),
		"timestamp":     define(cty.String, unknownText),
		"uuid":          define(cty.String, unknownText),
		// Its result is a secret, which tffit is better off not holding.
		"rsadecrypt": define(cty.String, unknownText, text("ciphertext"), text("privatekey")),
	}
}

func unknownText([]cty.Value) (cty.Value, error) {
	return cty.UnknownVal(cty.String).RefineNotNull(), nil
}

// textFunc defines a function from one string to another.
func textFunc(transform func(string) (string, error)) function.Function {
	return define(cty.String, func(args []cty.Value) (cty.Value, error) {
		result, err := transform(args[0].AsString())
		return cty.StringVal(result), err
	}, param("str", cty.String))
}

func infallible(transform func(string) string) func(string) (string, error) {
	return func(text string) (string, error) { return transform(text), nil }
}

func predicate(holds func(text, part string) bool) function.Function {
	return define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(holds(args[0].AsString(), args[1].AsString())), nil
	}, param("str", cty.String), param("part", cty.String))
}

// slashed returns the regular expression in "/pattern/".
func slashed(text string) (pattern string, ok bool) {
	if len(text) < 2 || text[0] != '/' || text[len(text)-1] != '/' {
		return "", false
	}
	return text[1 : len(text)-1], true
}

func replace(args []cty.Value) (cty.Value, error) {
	text, old, replacement := args[0].AsString(), args[1].AsString(), args[2].AsString()
	pattern, isPattern := slashed(old)
	if !isPattern {
		return cty.StringVal(strings.ReplaceAll(text, old, replacement)), nil
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return cty.NilVal, function.NewArgError(1, err)
	}
	return cty.StringVal(compiled.ReplaceAllString(text, replacement)), nil
}

func timecmp(args []cty.Value) (cty.Value, error) {
	var times [2]time.Time
	for i := range times {
		var err error
		if times[i], err = time.Parse(time.RFC3339, args[i].AsString()); err != nil {
			return cty.NilVal, function.NewArgError(i, errors.New("not an RFC 3339 timestamp"))
		}
	}
	return cty.NumberIntVal(int64(times[0].Compare(times[1]))), nil
}
