package eval

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// jsonBlocks gives, for each kind of body, its blocks and their number of labels.
var jsonBlocks = map[string]map[string]int{
	"": {
		"resource": 2, "data": 2, "variable": 1, "output": 1, "module": 1, "provider": 1,
		"locals": 0, "terraform": 0, "moved": 0, "removed": 0, "import": 0,
	},
	"terraform": {"backend": 1, "cloud": 0, "required_providers": 0},
	"cloud":     {"workspaces": 0},
	"variable":  {"validation": 0},
	"resource":  {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1},
	"data":      {"lifecycle": 0, "dynamic": 1},
	"module":    {"lifecycle": 0},
	"removed":   {"lifecycle": 0},
	"lifecycle": {"precondition": 0, "postcondition": 0},
	"dynamic":   {"content": 0},
	"content":   {"dynamic": 1},
}

// A jsonReader turns the JSON syntax into the native one's tree.
type jsonReader struct {
	isBlock func(resourceType, name string) bool
}

func parseJSON(data []byte, name string) hcl.Expression {
	// Only the standard parser limits nesting.
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, &struct{}{}); errors.As(err, &syntax) {
		line := 1 + strings.Count(string(data[:syntax.Offset]), "\n")
		refuse(hcl.Range{Filename: name, Start: hcl.Pos{Line: line}}, "this is not valid JSON, or is nested too deep")
	}
	expr, diagnostics := hcljson.ParseExpression(data, name)
	must(diagnostics)
	return expr
}

func jsonProperties(object hcl.Expression, each func(name string, key, value hcl.Expression)) {
	pairs, diagnostics := hcl.ExprMap(object)
	if diagnostics.HasErrors() {
		refuse(object.Range(), "a JSON object is needed here")
	}
	for _, pair := range pairs {
		name, _ := pair.Key.Value(nil)
		each(name.AsString(), pair.Key, pair.Value)
	}
}

func (j jsonReader) body(object hcl.Expression, kind, resourceType string) *hclsyntax.Body {
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}, SrcRange: object.Range()}
	jsonProperties(object, func(name string, key, value hcl.Expression) {
		labels, isBlock := jsonBlocks[kind][name]
		takesBlocks := kind == "resource" || kind == "data" || kind == "content"
		switch {
		case name == "//":
		case isBlock:
			body.Blocks = j.blocks(body.Blocks, hclsyntax.Block{Type: name, TypeRange: key.Range()}, labels, value, name, resourceType)
		case takesBlocks && j.isBlock(resourceType, name) && holdsObjects(value):
			body.Blocks = j.blocks(body.Blocks, hclsyntax.Block{Type: name, TypeRange: key.Range()}, 0, value, "content", resourceType)
		default:
			expr := jsonExpression(value, kind != "variable" && kind != "backend")
			if kind == "variable" && name == "type" {
				expr = unquoted(expr)
			}
			body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: expr, SrcRange: value.Range(), NameRange: key.Range()}
		}
	})
	return body
}

func holdsObjects(value hcl.Expression) bool {
	if items, _ := hcl.ExprList(value); len(items) > 0 {
		value = items[0]
	}
	_, diagnostics := hcl.ExprMap(value)
	return !diagnostics.HasErrors()
}

func (j jsonReader) blocks(found hclsyntax.Blocks, header hclsyntax.Block, labels int, value hcl.Expression, kind, resourceType string) hclsyntax.Blocks {
	if items, diagnostics := hcl.ExprList(value); !diagnostics.HasErrors() {
		for _, item := range items {
			found = j.blocks(found, header, labels, item, kind, resourceType)
		}
		return found
	}
	if labels == 0 {
		if kind == "resource" || kind == "data" {
			resourceType = header.Labels[0]
		}
		header.Body, header.CloseBraceRange = j.body(value, kind, resourceType), value.Range()
		return append(found, &header)
	}
	jsonProperties(value, func(label string, key, value hcl.Expression) {
		if inner := header; label != "//" {
			inner.Labels, inner.TypeRange = append(slices.Clip(header.Labels), label), key.Range()
			found = j.blocks(found, inner, labels-1, value, kind, resourceType)
		}
	})
	return found
}

func jsonExpression(expr hcl.Expression, templates bool) hclsyntax.Expression {
	at := expr.Range()
	if items, diagnostics := hcl.ExprList(expr); !diagnostics.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, jsonExpression(item, templates))
		}
		return tuple
	}
	if pairs, diagnostics := hcl.ExprMap(expr); !diagnostics.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr: jsonExpression(pair.Key, templates), ValueExpr: jsonExpression(pair.Value, templates),
			})
		}
		return object
	}
	value, diagnostics := expr.Value(nil)
	must(diagnostics)
	constant := &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	if value.Type() != cty.String {
		return constant
	}
	if !templates || !strings.Contains(value.AsString(), "{") {
		return &hclsyntax.TemplateExpr{Parts: []hclsyntax.Expression{constant}, SrcRange: at}
	}
	text, start := []byte(value.AsString()), hcl.Pos{Line: at.Start.Line, Column: at.Start.Column + 1, Byte: at.Start.Byte + 1}
	tokens, _ := hclsyntax.LexTemplate(text, at.Filename, start)
	checkNesting(tokens)
	template, diagnostics := hclsyntax.ParseTemplate(text, at.Filename, start)
	must(diagnostics)
	return template
}
