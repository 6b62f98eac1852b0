package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/plan/internal/funcs"
)

func (r *run) evalCall(expr *hclsyntax.FunctionCallExpr, s scope) (cty.Value, *problem) {
	name := strings.TrimPrefix(expr.Name, "core::")
	switch {
	case s.in == nil:
		return cty.DynamicVal, problemAt(expr.NameRange, "a function cannot be called here")
	case name == "try" && !expr.ExpandFinal:
		return r.try(expr, s)
	case name == "can" && len(expr.Args) == 1:
		value, failed := r.eval(expr.Args[0], s)
		if failed == nil && r.mayYetFail(value, expr.Args[0]) {
			return blurred(value), nil
		}
		return cty.BoolVal(failed == nil), nil
	}
	args, failed := r.evalAll(s, expr.Args...)
	if failed != nil {
		return cty.DynamicVal, failed
	}
	if !expr.ExpandFinal && len(args) > 0 {
		if result, done := r.direct(name, args, expr); done {
			return result, nil
		}
	}
	call := *expr
	call.Name, call.Args = name, make([]hclsyntax.Expression, len(args))
	for i, arg := range args {
		r.weigh(arg, expr.Args[i])
		call.Args[i] = literal(arg, expr.Args[i])
	}
	if _, known := r.functions[name]; !known {
		return traced(cty.DynamicVal, args).Mark(Doubt{}), nil
	}
	result, diagnostics := call.Value(&hcl.EvalContext{Functions: r.functions})
	for _, diagnostic := range diagnostics {
		if cause, is := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostic); is && errors.Is(cause.FunctionCallError(), funcs.ErrTooLarge) {
			refuse(expr.Range(), "%s: %v", name, cause.FunctionCallError())
		}
	}
	if failed := firstProblem(diagnostics); failed != nil {
		return failedCall(name, args, failed)
	}
	r.weigh(result, expr)
	result = traced(result, args)
	if result.IsMarked() && !slices.Contains(textBuilders, name) && slices.ContainsFunc(args, holdsText) {
		return asOptional(result), nil
	}
	return result, nil
}

// textBuilders put their arguments together. Any other function may choose among them.
var textBuilders = strings.Fields("format formatlist join replace trimprefix trimsuffix templatefile")

// holdsText reports whether a value has a known string in it that is not empty.
func holdsText(value cty.Value) bool {
	value = bare(value)
	if !value.IsKnown() || value.IsNull() {
		return false
	}
	if value.CanIterateElements() {
		return slices.ContainsFunc(value.AsValueSlice(), holdsText)
	}
	return value.Type() == cty.String && value.AsString() != ""
}

func failedCall(name string, args []cty.Value, failed *problem) (cty.Value, *problem) {
	all, _ := cty.TupleVal(args).UnmarkDeep()
	// The types of unknown values are not those that a provider would give them.
	if !all.IsWhollyKnown() {
		return traced(cty.DynamicVal, args).Mark(Doubt{}), nil
	}
	// The function's own message may repeat an argument, and so a secret.
	failed.text = "the call of " + name + " fails on its arguments"
	failed.local = strings.Contains(name, "file")
	if failed.local {
		failed.text += ", or the file is not there"
	}
	return cty.DynamicVal, failed
}

func (r *run) try(expr *hclsyntax.FunctionCallExpr, s scope) (cty.Value, *problem) {
	last := problemAt(expr.Range(), "try needs an argument")
	for i, arg := range expr.Args {
		value, failed := r.eval(arg, s)
		switch {
		case failed != nil:
			last = failed
		case value.IsKnown() && r.mayYetFail(value, arg):
			return blurred(value), nil
		case r.mayYetFail(value, arg) && r.givesText(expr.Args[i+1:], s):
			return asOptional(value), nil
		default:
			return value, nil
		}
	}
	return cty.DynamicVal, last
}

// givesText reports whether one of the fallbacks of a try may stand for an object.
func (r *run) givesText(fallbacks []hclsyntax.Expression, s scope) bool {
	return slices.ContainsFunc(fallbacks, func(fallback hclsyntax.Expression) bool {
		value, failed := r.eval(fallback, s)
		return failed == nil && (!value.IsKnown() || holdsText(value))
	})
}

// mayYetFail reports whether an expression could fail once more is known.
func (r *run) mayYetFail(value cty.Value, expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.ScopeTraversalExpr, *hclsyntax.RelativeTraversalExpr, *hclsyntax.IndexExpr:
		// An element of an unknown map has a type, and may still not be there.
		return !value.IsKnown() && !isID(value)
	}
	r.weigh(value, expr)
	return !value.IsWhollyKnown()
}

// direct carries out the calls that deal in marks or in a resource's attributes, and
// those that only pick from a collection, which must not cost its whole size.
func (r *run) direct(name string, args []cty.Value, expr *hclsyntax.FunctionCallExpr) (cty.Value, bool) {
	first := bare(args[0])
	kind, usable := first.Type(), first.IsKnown() && !first.IsNull()
	switch {
	case len(args) == 1 && name == "sensitive":
		r.weigh(first, expr)
		return r.conceal(args[0]), true
	case len(args) == 1 && name == "nonsensitive":
		_, marks := args[0].Unmark()
		delete(marks, sensitive)
		return first.WithMarks(marks), true
	case len(args) == 1 && name == "issensitive" && first.IsKnown():
		return cty.BoolVal(args[0].HasMark(sensitive)), true
	case isOpen(first) && (name == "keys" || name == "values" || name == "length"):
		return blurred(args[0]), true
	case !usable:
	case name == "length" && len(args) == 1 && first.CanIterateElements() && countable(first):
		return cty.NumberIntVal(int64(first.LengthInt())).WithMarks(flagsOf(args[0])), true
	case name == "element" && len(args) == 2 && (kind.IsTupleType() || kind.IsListType()):
		if index, whole := wholeNumber(args[1]); whole && index >= 0 && first.LengthInt() > 0 {
			return args[0].Index(cty.NumberIntVal(index % int64(first.LengthInt()))).WithMarks(flagsOf(args[1])), true
		}
	case name == "lookup" && (len(args) == 2 || len(args) == 3) && (kind.IsObjectType() || kind.IsMapType()):
		if value, failed := element(args[0], args[1], expr.Range()); failed == nil {
			return value, true
		}
		if len(args) == 3 && kind.IsObjectType() && isKey(bare(args[1])) {
			return args[2], true
		}
	}
	return cty.NilVal, false
}

func wholeNumber(value cty.Value) (int64, bool) {
	if value = bare(value); value.Type() != cty.Number || !isKey(value) {
		return 0, false
	}
	number, accuracy := value.AsBigFloat().Int64()
	return number, accuracy == 0
}
