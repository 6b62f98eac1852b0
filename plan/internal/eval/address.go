package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// An Address converts to a plan.Address.
type Address struct {
	Module     string
	Data       bool
	Type, Name string
	Key        string
}

func within(module, name string) string {
	if module == "" {
		return name
	}
	return module + "." + name
}

// keyText returns an instance key as it stands in an address.
func keyText(key cty.Value) string {
	return "[" + string(hclwrite.TokensForValue(key).Bytes()) + "]"
}

func isKey(value cty.Value) bool {
	return value.IsKnown() && !value.IsNull() && (value.Type() == cty.String || value.Type() == cty.Number && !isHuge(value))
}

// nameAt returns the name at one step of a traversal, or "".
func nameAt(traversal hcl.Traversal, i int) string {
	if i < len(traversal) {
		switch step := traversal[i].(type) {
		case hcl.TraverseRoot:
			return step.Name
		case hcl.TraverseAttr:
			return step.Name
		}
	}
	return ""
}

// keyAt returns the literal key at one step of a traversal.
func keyAt(traversal hcl.Traversal, i int) (cty.Value, bool) {
	if i < len(traversal) {
		if step, is := traversal[i].(hcl.TraverseIndex); is && isKey(step.Key) {
			return step.Key, true
		}
	}
	return cty.NilVal, false
}

func traversalText(traversal hcl.Traversal) string {
	var text strings.Builder
	for i := range traversal {
		if key, is := keyAt(traversal, i); is {
			text.WriteString(keyText(key))
		} else {
			text.WriteString("." + nameAt(traversal, i))
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// unquoted reads a reference in quotes, as JSON and old configurations have them.
func unquoted(expr hclsyntax.Expression) hclsyntax.Expression {
	if wrapped, is := expr.(*hclsyntax.TemplateWrapExpr); is {
		return wrapped.Wrapped
	}
	if text, is := literalText(expr); is {
		return parseExpression(text, expr.Range())
	}
	return expr
}

func literalText(expr hclsyntax.Expression) (string, bool) {
	template, is := expr.(*hclsyntax.TemplateExpr)
	if !is || !template.IsStringLiteral() {
		return "", false
	}
	value := template.Parts[0].(*hclsyntax.LiteralValueExpr).Val
	if value.Type() != cty.String {
		return "", false
	}
	return value.AsString(), true
}

// A keyedStep is a name in a reference, with the key that follows it if any.
type keyedStep struct {
	name string
	key  hclsyntax.Expression
}

// keyedSteps takes apart a reference whose keys may be expressions.
func keyedSteps(expr hclsyntax.Expression) []keyedStep {
	var steps []keyedStep
	var rest hcl.Traversal
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		rest = expr.Traversal
	case *hclsyntax.RelativeTraversalExpr:
		steps, rest = keyedSteps(expr.Source), expr.Traversal
	case *hclsyntax.IndexExpr:
		steps = keyedSteps(expr.Collection)
		steps[len(steps)-1].key = expr.Key
	default:
		refuse(expr.Range(), "a reference is needed here")
	}
	for i := range rest {
		if key, is := keyAt(rest, i); is {
			steps[len(steps)-1].key = literal(key, expr)
		} else {
			steps = append(steps, keyedStep{name: nameAt(rest, i)})
		}
	}
	return steps
}

func literal(value cty.Value, inPlaceOf hclsyntax.Expression) hclsyntax.Expression {
	return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: inPlaceOf.Range()}
}
