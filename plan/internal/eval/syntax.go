package eval

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// exprOf returns nil if the body is nil or lacks the argument.
func exprOf(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if body == nil || body.Attributes[name] == nil {
		return nil
	}
	return body.Attributes[name].Expr
}

func requiredExpr(body *hclsyntax.Body, name string) hclsyntax.Expression {
	expr := exprOf(body, name)
	if expr == nil {
		refuse(body.SrcRange, "the argument %q is missing", name)
	}
	return expr
}

func textOf(body *hclsyntax.Body, name string) string {
	text, _ := literalText(exprOf(body, name))
	return text
}

// flagIs reports whether an argument is the literal true, or the literal false.
func flagIs(body *hclsyntax.Body, name string, wanted bool) bool {
	if constant, is := exprOf(body, name).(*hclsyntax.LiteralValueExpr); is {
		return constant.Val.RawEquals(cty.BoolVal(wanted))
	}
	return wanted && textOf(body, name) == "true" || !wanted && textOf(body, name) == "false"
}

// referencesOf returns the items of a list such as depends_on.
func referencesOf(body *hclsyntax.Body, name string) (items []hclsyntax.Expression) {
	switch list := exprOf(body, name).(type) {
	case nil:
	case *hclsyntax.TupleConsExpr:
		for _, item := range list.Exprs {
			items = append(items, unquoted(item))
		}
	default:
		refuse(list.Range(), "%s must be a list of references", name)
	}
	return items
}

func traversalOf(expr hclsyntax.Expression) hcl.Traversal {
	traversal, diagnostics := hcl.AbsTraversalForExpr(unquoted(expr))
	must(diagnostics)
	return traversal
}

func blocksOf(body *hclsyntax.Body, kind string) (bodies []*hclsyntax.Body) {
	if body != nil {
		for _, block := range body.Blocks {
			if block.Type == kind {
				bodies = append(bodies, block.Body)
			}
		}
	}
	return bodies
}

func blockOf(body *hclsyntax.Body, kind string) *hclsyntax.Body {
	if bodies := blocksOf(body, kind); len(bodies) > 0 {
		return bodies[0]
	}
	return nil
}

func sortedAttributes(body *hclsyntax.Body) []*hclsyntax.Attribute {
	return slices.SortedFunc(maps.Values(body.Attributes), func(a, b *hclsyntax.Attribute) int { return strings.Compare(a.Name, b.Name) })
}

func sortedNames[V any](byName map[string]V) []string { return slices.Sorted(maps.Keys(byName)) }

func sortedValues[V any](byName map[string]V) []V {
	values := make([]V, 0, len(byName))
	for _, name := range sortedNames(byName) {
		values = append(values, byName[name])
	}
	return values
}

// A content is the arguments and nested blocks that go to a provider.
type content struct {
	attributes []*hclsyntax.Attribute
	blocks     []nestedBlock
}

type nestedBlock struct {
	name string
	*content
	// forEach and iterator are set for a dynamic block.
	forEach  hclsyntax.Expression
	iterator string
}

func contentOf(body *hclsyntax.Body, except ...string) *content {
	c := &content{attributes: slices.DeleteFunc(sortedAttributes(body), func(attribute *hclsyntax.Attribute) bool {
		return slices.Contains(except, attribute.Name)
	})}
	for _, block := range body.Blocks {
		nested := nestedBlock{name: blockName(block), iterator: blockName(block)}
		switch inner := blockOf(block.Body, "content"); {
		case slices.Contains(except, block.Type):
			continue
		case block.Type != "dynamic":
			nested.content = contentOf(block.Body)
		case inner == nil || len(block.Labels) != 1:
			refuse(block.TypeRange, "a dynamic block needs one label and a content block")
		default:
			nested.content, nested.forEach = contentOf(inner), requiredExpr(block.Body, "for_each")
			if iterator := exprOf(block.Body, "iterator"); iterator != nil {
				nested.iterator = traversalOf(iterator).RootName()
			}
		}
		c.blocks = append(c.blocks, nested)
	}
	return c
}

// each visits every expression, with the iterators that are in scope there.
func (c *content) each(iterators []string, visit func(expr hclsyntax.Expression, iterators []string)) {
	for _, attribute := range c.attributes {
		visit(attribute.Expr, iterators)
	}
	for _, block := range c.blocks {
		inner := iterators
		if block.forEach != nil {
			visit(block.forEach, iterators)
			inner = append(slices.Clip(iterators), block.iterator)
		}
		block.each(inner, visit)
	}
}
