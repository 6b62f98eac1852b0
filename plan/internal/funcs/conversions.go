package funcs

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

type mark string

// Sensitive is the mark of a value that must never be shown.
const Sensitive mark = "sensitive"

func conversions() map[string]function.Function {
	value := raw("value", anyType)
	return map[string]function.Function{
		"tobool":   to(cty.Bool),
		"tolist":   to(cty.List(anyType)),
		"tomap":    to(cty.Map(anyType)),
		"tonumber": to(cty.Number),
		"toset":    to(cty.Set(anyType)),
		"tostring": to(cty.String),

		"sensitive":    define(anyType, func(args []cty.Value) (cty.Value, error) { return args[0].Mark(Sensitive), nil }, value),
		"nonsensitive": define(anyType, nonsensitive, value),
		"issensitive":  define(cty.Bool, issensitive, value),
		// What is ephemeral never reaches a plan, so nothing here is marked as such.
		"ephemeralasnull": define(anyType, func(args []cty.Value) (cty.Value, error) { return args[0], nil }, value),
	}
}

func to(wanted cty.Type) function.Function {
	return define(anyType, func(args []cty.Value) (cty.Value, error) {
		converted, err := convert.Convert(args[0], wanted)
		if err != nil {
			from := args[0].Type().FriendlyName()
			return cty.NilVal, function.NewArgError(0, fmt.Errorf("cannot convert this %s to %s", from, wanted.FriendlyNameForConstraint()))
		}
		return converted, nil
	}, raw("value", anyType))
}

func nonsensitive(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	delete(marks, Sensitive)
	return value.WithMarks(marks), nil
}

func issensitive(args []cty.Value) (cty.Value, error) {
	if !args[0].IsKnown() {
		return cty.UnknownVal(cty.Bool), nil
	}
	return cty.BoolVal(args[0].HasMark(Sensitive)), nil
}
