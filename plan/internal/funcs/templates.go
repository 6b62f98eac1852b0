package funcs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The most that one call may do. The first also bounds any recursion.
const (
	mostTemplates = 1024
	mostRounds    = 100_000
)

// loopFunction is called on the collection of each loop. No template can spell its name.
const loopFunction = "for loop"

type templates struct {
	files folder
	table map[string]function.Function
}

// A rendering is the work of one outermost call.
type rendering struct {
	*templates
	rendered int
	rounds   float64
	work     size
}

// functions belong to the rendering, or each start their own if it is nil.
func (t *templates) functions(within *rendering) map[string]function.Function {
	renderer := func(load func(string) (string, error)) function.Function {
		return define(anyType, func(args []cty.Value) (cty.Value, error) {
			source, marks := args[0].Unmark()
			variables, variableMarks := args[1].Unmark()
			if source.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "argument must not be null")
			}
			if !source.IsKnown() || !variables.IsKnown() {
				return unknownFrom(anyType, args...), nil
			}
			text, err := load(source.AsString())
			if err != nil {
				return cty.NilVal, err
			}
			result, err := cmp.Or(within, &rendering{templates: t}).render(text, variables)
			if err != nil {
				return cty.NilVal, err
			}
			return result.WithMarks(marks, variableMarks), nil
		}, raw("template", cty.String), raw("vars", anyType))
	}
	file, text := renderer(t.files.text), renderer(func(text string) (string, error) { return text, nil })
	if within == nil {
		return map[string]function.Function{"templatefile": file, "templatestring": text}
	}
	return map[string]function.Function{
		"templatefile": file, "templatestring": text, corePrefix + "templatefile": file, corePrefix + "templatestring": text,
		loopFunction: define(anyType, within.loop, raw("collection", anyType), raw("bytes", cty.Number)),
	}
}

func (r *rendering) render(text string, variables cty.Value) (cty.Value, error) {
	if r.rendered++; r.rendered > mostTemplates {
		return cty.NilVal, fmt.Errorf("more than %d templates within one is %w", mostTemplates, ErrTooLarge)
	}
	if of := variables.Type(); variables.IsNull() || !of.IsMapType() && !of.IsObjectType() {
		return cty.NilVal, function.NewArgErrorf(1, "argument must be a map")
	}
	r.work.bytes += float64(len(text))
	if err := cmp.Or(r.work.check(), checkNesting(text)); err != nil {
		return cty.NilVal, err
	}
	template, diagnostics := hclsyntax.ParseTemplate([]byte(text), "template", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, templateError(diagnostics)
	}
	_ = hclsyntax.VisitAll(template, meter)
	scope := (&hcl.EvalContext{Functions: r.table}).NewChild()
	scope.Functions, scope.Variables = r.functions(r), variables.AsValueMap()
	result, diagnostics := template.Value(scope)
	if diagnostics.HasErrors() {
		return cty.NilVal, cmp.Or(tooLargeIn(diagnostics), templateError(diagnostics))
	}
	return result, nil
}

// templateError leaves out the detail, which may quote a secret.
func templateError(diagnostics hcl.Diagnostics) error {
	if first := diagnostics[0]; first.Subject != nil {
		return fmt.Errorf("line %d of the template: %s", first.Subject.Start.Line, first.Summary)
	}
	return errors.New(diagnostics[0].Summary)
}

// checkNesting keeps HCL's recursive parser from running out of stack, which no
// program survives.
func checkNesting(text string) error {
	if len(text) <= mostDepth {
		return nil
	}
	tokens, _ := hclsyntax.LexTemplate([]byte(text), "template", hcl.InitialPos)
	// Within one interpolation, any token may start another level.
	var brackets, blocks, inExpression, sequences int
	for i, token := range tokens {
		switch token.Type {
		case hclsyntax.TokenOParen, hclsyntax.TokenOBrack, hclsyntax.TokenOBrace:
			brackets++
		case hclsyntax.TokenCParen, hclsyntax.TokenCBrack, hclsyntax.TokenCBrace:
			brackets = max(brackets-1, 0)
		case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
			sequences++
		case hclsyntax.TokenTemplateSeqEnd:
			sequences--
		case hclsyntax.TokenIdent:
			if tokens[i-1].Type == hclsyntax.TokenTemplateControl {
				blocks += blockKeywords[string(token.Bytes)]
			}
		}
		if inExpression++; sequences <= 0 {
			inExpression = 0
		}
		if brackets+blocks+sequences > mostDepth || inExpression > 20*mostDepth {
			return errTooDeep
		}
	}
	return nil
}

var blockKeywords = map[string]int{"if": 1, "for": 1, "endif": -1, "endfor": -1}

// meter makes a loop pay for its rounds before it runs them.
func meter(node hclsyntax.Node) hcl.Diagnostics {
	if loop, ok := node.(*hclsyntax.ForExpr); ok {
		body, at := loop.ValExpr.Range(), loop.CollExpr.Range()
		bytes := &hclsyntax.LiteralValueExpr{Val: cty.NumberIntVal(int64(body.End.Byte - body.Start.Byte)), SrcRange: at}
		loop.CollExpr = &hclsyntax.FunctionCallExpr{
			Name: loopFunction, Args: []hclsyntax.Expression{loop.CollExpr, bytes},
			NameRange: at, OpenParenRange: at, CloseParenRange: at,
		}
	}
	return nil
}

func (r *rendering) loop(args []cty.Value) (cty.Value, error) {
	collection, _ := args[0].Unmark()
	bytes, _ := args[1].AsBigFloat().Float64()
	if r.rounds += count(collection); r.rounds > mostRounds {
		return cty.NilVal, fmt.Errorf("more than %d rounds of loops in a template is %w", mostRounds, ErrTooLarge)
	}
	r.work.bytes += count(collection) * bytes
	return args[0], r.work.check()
}
