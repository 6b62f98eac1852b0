package funcs

import (
	"errors"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// HCL's own try and can drop the marks of an unknown, and would take our limits,
// or a provider's function that we lack, for the configuration's failure.

var expressionParam = param("expression", customdecode.ExpressionClosureType)

var tryFunc = defineVariadic(anyType, func(args []cty.Value) (cty.Value, error) {
	for _, arg := range args {
		if value, succeeded, err := attempt(arg); succeeded || err != nil {
			return value, err
		}
	}
	return cty.NilVal, errors.New("no expression succeeded")
}, &expressionParam)

var canFunc = define(cty.Bool, func(args []cty.Value) (cty.Value, error) {
	value, succeeded, err := attempt(args[0])
	if succeeded && !value.IsKnown() {
		return cty.UnknownVal(cty.Bool).WithSameMarks(value), nil
	}
	return cty.BoolVal(succeeded), err
}, expressionParam)

// attempt gives an unknown for an expression that may yet fail.
func attempt(arg cty.Value) (value cty.Value, succeeded bool, err error) {
	closure := customdecode.ExpressionClosureFromVal(arg)
	value, diagnostics := closure.Value()
	if err := tooLargeIn(diagnostics); err != nil {
		return cty.NilVal, false, err
	}
	for _, diagnostic := range diagnostics {
		if _, missing := hcl.DiagnosticExtra[hclsyntax.FunctionCallUnknownDiagExtra](diagnostic); missing {
			return cty.DynamicVal, true, nil
		}
	}
	switch {
	case diagnostics.HasErrors():
		return cty.NilVal, false, nil
	case selects(closure.Expression) || value.IsWhollyKnown():
		return value, true, nil
	}
	return unknownFrom(anyType, value), true, nil
}

// selects reports whether the expression only picks out a value, so that the
// unknown parts of its result cannot make it fail later.
func selects(expression hcl.Expression) bool {
	switch expression.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr, *hclsyntax.SplatExpr:
		return true
	}
	return false
}

func tooLargeIn(diagnostics hcl.Diagnostics) error {
	for _, diagnostic := range diagnostics {
		call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic)
		if ok && errors.Is(call.FunctionCallError(), ErrTooLarge) {
			return call.FunctionCallError()
		}
	}
	return nil
}
