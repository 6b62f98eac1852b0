package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// A connector adds the edges for the references that one node makes.
type connector struct {
	from *node
	in   *module
	// repeat is what count and each stand for, or nil.
	repeat *repetition
	orders bool
}

// connect gives the nodes of a module their edges, and returns them.
func (c *Config) connect(m *module) (nodes []*node) {
	add := func(n *node) connector {
		if nodes = append(nodes, n); m.call != nil {
			n.waitFor(&m.call.entry)
		}
		return connector{from: n, in: m}
	}
	for _, v := range sortedValues(m.variables) {
		if add(&v.node); m.call == nil {
			v.roots = map[string]bool{v.label: true}
		} else {
			connector{from: &v.node, in: m.parent, repeat: &m.call.repeat}.expression(exprOf(m.call.body, v.label), nil)
		}
	}
	for _, value := range append(sortedValues(m.locals), sortedValues(m.outputs)...) {
		from := add(&value.node)
		from.expression(value.expr, nil)
		from.dependsOn(value.body)
	}
	for _, call := range sortedValues(m.calls) {
		add(&call.repeat.node).expression(call.repeat.expr, nil)
		add(&call.entry).dependsOn(call.body)
		call.entry.waitFor(&call.repeat.node)
		checkInputs(call)
	}
	for _, body := range m.imports {
		c.connectImport(m, body)
	}
	for _, b := range sortedValues(m.resources) {
		b.block = b
		add(&b.repeat.node).expression(b.repeat.expr, nil)
		add(&b.node).resource(b)
	}
	for _, provider := range sortedValues(m.providers) {
		add(&provider.repeat.node).expression(provider.repeat.expr, nil)
		from := add(&provider.node)
		from.repeat = &provider.repeat
		provider.content.each(nil, from.expression)
	}
	return nodes
}

var callArguments = []string{"source", "version", "count", "for_each", "providers", "depends_on"}

func checkInputs(call *call) {
	if call.child.missing {
		return
	}
	for _, input := range sortedAttributes(call.body) {
		if call.child.variables[input.Name] == nil && !slices.Contains(callArguments, input.Name) {
			refuse(input.NameRange, "%s has no variable %q", call.child.path, input.Name)
		}
	}
	for _, v := range sortedValues(call.child.variables) {
		if exprOf(v.body, "default") == nil && exprOf(call.body, v.label) == nil {
			refuse(call.at, "%s needs the argument %q", call.child.path, v.label)
		}
	}
}

func (c *Config) connectImport(m *module, body *hclsyntax.Body) {
	var names []string
	for _, step := range keyedSteps(unquoted(requiredExpr(body, "to"))) {
		names = append(names, step.name)
	}
	// An import with no block is for generating one, and so changes nothing.
	if b := c.Blocks[strings.Join(names, ".")]; b != nil && m.parent == nil {
		b.imports = append(b.imports, body)
	}
}

func (c connector) resource(b *Block) {
	c.repeat = &b.repeat
	b.waitFor(&b.repeat.node)
	b.content.each(nil, c.expression)
	lifecycle := blockOf(b.body, "lifecycle")
	for _, condition := range blocksOf(lifecycle, "precondition") {
		c.expression(requiredExpr(condition, "condition"), nil)
	}
	c.dependsOn(b.body)
	c.orders = true
	for _, trigger := range referencesOf(lifecycle, "replace_triggered_by") {
		c.expression(trigger, nil)
	}
	// These run once the resource exists, and so may refer to it.
	own := len(b.edges)
	for _, body := range slices.Concat(blocksOf(b.body, "provisioner"), blocksOf(b.body, "connection"), blocksOf(lifecycle, "postcondition")) {
		contentOf(body, "when", "on_failure").each(nil, c.expression)
	}
	b.edges = append(b.edges[:own], slices.DeleteFunc(b.edges[own:], func(e edge) bool { return e.to == &b.node })...)
}

func (c connector) dependsOn(body *hclsyntax.Body) {
	c.orders = true
	for _, item := range referencesOf(body, "depends_on") {
		c.expression(item, nil)
		traversal, _ := hcl.AbsTraversalForExpr(item)
		if call := c.in.calls[nameAt(traversal, 1)]; call != nil && nameAt(traversal, 0) == "module" && outputName(traversal) == "" {
			c.wholeModule(call.child)
		}
	}
}

func (c connector) wholeModule(m *module) {
	for _, b := range sortedValues(m.resources) {
		c.from.waitFor(&b.node)
	}
	for _, call := range sortedValues(m.calls) {
		c.wholeModule(call.child)
	}
}

func (c connector) expression(expr hclsyntax.Expression, iterators []string) {
	if expr == nil {
		return
	}
	must(hclsyntax.VisitAll(expr, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, is := n.(*hclsyntax.FunctionCallExpr); is && (call.Name == "list" || call.Name == "map") {
			refuseOldSyntax(call.NameRange, "the function "+call.Name)
		}
		return nil
	}))
	for _, traversal := range hclsyntax.Variables(expr) {
		if slices.Contains(iterators, traversal.RootName()) {
			continue
		}
		declared := c.reference(traversal)
		// The engine looks at the content of a dynamic block only if that has elements.
		if !declared && len(iterators) == 0 {
			_, length := c.in.resource(traversal)
			panic(undeclared(traversal[:min(length, len(traversal))]))
		}
	}
}

func (c connector) edge(to *node, key string) {
	c.from.edges = append(c.from.edges, edge{to, key, c.orders})
}

func (c connector) reference(traversal hcl.Traversal) (declared bool) {
	name := nameAt(traversal, 1)
	switch root := traversal.RootName(); {
	case root == "path" || root == "terraform" || root == "tofu" || root == "self" || root == "ephemeral":
	case root == "count" && c.repeat != nil && c.repeat.kind == "count":
	case root == "each" && c.repeat != nil && c.repeat.kind == "for_each":
		c.edge(&c.repeat.node, "")
	case root == "var" && c.in.variables[name] != nil:
		c.edge(&c.in.variables[name].node, "")
	case root == "local" && c.in.locals[name] != nil:
		c.edge(&c.in.locals[name].node, "")
	case root == "module" && c.in.calls[name] != nil:
		c.outputs(c.in.calls[name], traversal)
	default:
		b, length := c.in.resource(traversal)
		if b == nil {
			return false
		}
		key := ""
		if value, is := keyAt(traversal, length); is {
			key = keyText(value)
		}
		c.edge(&b.node, key)
	}
	return true
}

func (c connector) outputs(call *call, traversal hcl.Traversal) {
	c.edge(&call.repeat.node, "")
	if output := call.child.outputs[outputName(traversal)]; output != nil {
		c.edge(&output.node, "")
		return
	}
	for _, output := range sortedValues(call.child.outputs) {
		c.edge(&output.node, "")
	}
}

// outputName returns the output that a reference to a module names, or "".
func outputName(traversal hcl.Traversal) string {
	if _, keyed := keyAt(traversal, 2); keyed {
		return nameAt(traversal, 3)
	}
	return nameAt(traversal, 2)
}

// resource returns the block that a reference names, and the steps that name it.
func (m *module) resource(traversal hcl.Traversal) (*Block, int) {
	switch root := traversal.RootName(); root {
	case "data":
		return m.resources["data."+nameAt(traversal, 1)+"."+nameAt(traversal, 2)], 3
	case "resource":
		return m.resources[nameAt(traversal, 1)+"."+nameAt(traversal, 2)], 3
	default:
		return m.resources[root+"."+nameAt(traversal, 1)], 2
	}
}

func undeclared(traversal hcl.Traversal) *problem {
	return problemAt(traversal.SourceRange(), "%s is not declared here", traversalText(traversal))
}
