package plan

import (
	"maps"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

type referenceKind int

const (
	toOther referenceKind = iota
	toResource
	toVariable
	toModule
	toLocal
	toCountIndex
	toEachKey
	toEachValue
)

// A reference is one entry of an expression's "references".
type reference struct {
	kind referenceKind
	// resource has no module or key.
	resource   Address
	name, key  string
	attributes []string
}

func parseReference(text string) reference {
	steps := splitSteps(text)
	if len(steps) < 2 {
		return reference{}
	}
	isData := steps[0].name == "data" && len(steps) > 2
	if isData {
		steps = steps[1:]
	}
	ref := reference{name: steps[1].name, key: steps[1].key}
	for _, attribute := range steps[2:] {
		ref.attributes = append(ref.attributes, attribute.name)
	}
	switch steps[0].name {
	case "var":
		ref.kind = toVariable
	case "module":
		ref.kind = toModule
	case "local":
		ref.kind = toLocal
	case "count":
		ref.kind = toCountIndex
	case "each":
		ref.kind = toEachValue
		if ref.name == "key" {
			ref.kind = toEachKey
		}
	case "path", "terraform", "tofu", "self", "ephemeral":
	default:
		ref.kind, ref.resource = toResource, Address{Data: isData, Type: steps[0].name, Name: ref.name}
	}
	return ref
}

func (r reference) resourceIn(module string) Address {
	r.resource.Module = module
	return r.resource
}

// outputsOf returns the output that a module reference names, or else all.
func (r reference) outputsOf(module *jsonModule) []*tfjson.Expression {
	var outputs []*tfjson.Expression
	for _, name := range slices.Sorted(maps.Keys(module.Outputs)) {
		if output := module.Outputs[name]; output != nil && (len(r.attributes) == 0 || r.attributes[0] == name) {
			outputs = append(outputs, output.Expression)
		}
	}
	return outputs
}

// references parses an expression's list, which follows each reference with its
// ever shorter prefixes: a.b[0].id, a.b[0], a.b.
func (c *jsonConfig) references(expression *tfjson.Expression) []reference {
	if expression == nil || expression.ExpressionData == nil {
		return nil
	}
	references, done := c.parsed[expression]
	if done {
		return references
	}
	previous := ""
	for _, text := range expression.References {
		if !strings.HasPrefix(previous, text+".") && !strings.HasPrefix(previous, text+"[") {
			references = append(references, parseReference(text))
		}
		previous = text
	}
	c.parsed[expression] = references
	return references
}
