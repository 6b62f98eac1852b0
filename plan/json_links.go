package plan

import (
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"
)

// A linker works out, as far as plan JSON allows, where unknown values come from.
type linker struct {
	config *jsonConfig
	// instances holds, by resource, those that stay in the configuration.
	instances map[Address][]Link
	unsettled map[Address]bool
	// keys holds the instance keys of each module call, by its address.
	keys map[string][]string
}

// A scope is the instance in which an expression is evaluated.
type scope struct {
	module   *jsonModule
	instance string
	// key, siblings and forEach describe the repeated resource or module call.
	key      string
	siblings int
	forEach  *tfjson.Expression
}

// References in a valid configuration cannot loop, but those in a damaged file can.
const deepestReference = 32

func newLinker(config *jsonConfig, changes []*Change) *linker {
	l := &linker{config, map[Address][]Link{}, map[Address]bool{}, map[string][]string{}}
	seen := map[string]bool{"": true}
	for _, change := range changes {
		if change.Action == Delete || change.Action == Forget {
			continue
		}
		resource := change.Address.Resource()
		l.instances[resource] = append(l.instances[resource], Link{Address: change.Address})
		l.unsettled[change.Address] = change.Action != NoOp
		for module := resource.Module; !seen[module]; {
			seen[module] = true
			parent, name, key := lastModuleStep(module)
			call := childModule(parent, name, "")
			l.keys[call], module = append(l.keys[call], key), parent
		}
	}
	return l
}

func lastModuleStep(module string) (parent, name, key string) {
	steps := splitSteps(module)
	if len(steps) < 2 {
		return "", module, ""
	}
	for i := 1; i < len(steps)-2; i += 2 {
		parent = childModule(parent, steps[i].name, steps[i].key)
	}
	last := steps[len(steps)-1]
	return parent, last.name, last.key
}

// markUnknowns merges after_unknown into the change's After.
func (l *linker) markUnknowns(change *Change, mask any) {
	resource, written := l.config.resources[change.Address.Block()]
	in := scope{module: resource.module, instance: change.Address.Module, key: change.Address.Key}
	var expressions map[string]*tfjson.Expression
	if written {
		expressions, in.forEach = resource.Expressions, resource.ForEachExpression
		in.siblings = len(l.instances[change.Address.Resource()])
	}
	change.After.raw = l.markBlock(change.After.raw, mask, expressions, written, in)
}

func (l *linker) markBlock(value, mask any, expressions map[string]*tfjson.Expression, written bool, in scope) any {
	masks, _ := mask.(map[string]any)
	if mask == true {
		return hiddenUnknown
	}
	if len(masks) == 0 {
		return value
	}
	object, _ := value.(map[string]any)
	if object == nil {
		object = map[string]any{}
	}
	for name, mask := range masks {
		expression := expressions[name]
		given := expression != nil && expression.ExpressionData != nil
		blockMasks, isList := mask.([]any)
		switch {
		case given && expression.NestedBlocks == nil:
			object[name] = fill(object[name], mask, func() *unknown { return l.unknownFrom(expression, in) })
		case isList:
			blocks, _ := object[name].([]any)
			// Dynamic blocks are left out, so any other number means that some are.
			static := given && len(expression.NestedBlocks) == len(blocks)
			for i := range min(len(blocks), len(blockMasks)) {
				var nested map[string]*tfjson.Expression
				if static {
					nested = expression.NestedBlocks[i]
				}
				blocks[i] = l.markBlock(blocks[i], blockMasks[i], nested, static, in)
			}
		case written && !given:
			object[name] = fill(object[name], mask, func() *unknown { return leftToCloud })
		default:
			object[name] = fill(object[name], mask, func() *unknown { return hiddenUnknown })
		}
	}
	return object
}

// fill puts an unknown wherever the mask is true.
func fill(value, mask any, with func() *unknown) any {
	switch mask := mask.(type) {
	case bool:
		if mask {
			return with()
		}
	case []any:
		list, _ := value.([]any)
		for i := range min(len(list), len(mask)) {
			list[i] = fill(list[i], mask[i], with)
		}
	case map[string]any:
		if object, ok := value.(map[string]any); ok {
			for name, mask := range mask {
				object[name] = fill(object[name], mask, with)
			}
		}
	}
	return value
}

func (l *linker) unknownFrom(expression *tfjson.Expression, in scope) *unknown {
	links, opaque := l.follow(expression, in, 0)
	settled := func(link Link) bool { return !l.unsettled[link.Address] }
	if slices.ContainsFunc(links, settled) {
		links = slices.DeleteFunc(slices.Clone(links), settled)
	}
	if len(links) == 0 && !opaque {
		// Nothing that it refers to is unknown, so the expression came to null.
		return leftToCloud
	}
	if len(links) == 1 && opaque {
		links = []Link{{Address: links[0].Address, Guessed: true}}
	}
	isID := len(links) == 1 && links[0].Address.Data && !links[0].Guessed && l.namesID(expression, in.module)
	return &unknown{origin: configured, links: links, isID: isID}
}

// namesID reports whether an expression refers to an id and to nothing else.
func (l *linker) namesID(expression *tfjson.Expression, module *jsonModule) bool {
	references := l.config.references(expression)
	if len(references) != 1 {
		return false
	}
	ref := references[0]
	if ref.kind == toVariable && module.call != nil && len(ref.attributes) == 0 && ref.key == "" {
		return l.namesID(module.call.Expressions[ref.name], module.parent)
	}
	return ref.kind == toResource && slices.Equal(ref.attributes, []string{"id"})
}

// follow returns the instances that an expression may take its value from, and
// whether a local may hide others.
func (l *linker) follow(expression *tfjson.Expression, in scope, depth int) (links []Link, opaque bool) {
	if depth > deepestReference {
		return nil, true
	}
	references := l.config.references(expression)
	indexed := slices.ContainsFunc(references, func(ref reference) bool {
		return ref.kind == toCountIndex || ref.kind == toEachKey || ref.kind == toEachValue
	})
	add := func(found []Link, hides bool) {
		if indexed {
			found = in.counterpart(found)
		}
		opaque = opaque || hides
		if links == nil {
			links = slices.Clip(found)
		} else {
			links = union(links, found)
		}
	}
	for _, ref := range references {
		switch ref.kind {
		case toLocal:
			opaque = true
		case toResource:
			add(l.resourceLinks(ref, in), false)
		case toEachValue:
			add(l.follow(in.forEach, scope{module: in.module, instance: in.instance}, depth+1))
		case toVariable:
			if call := in.module.call; call != nil {
				parent, name, key := lastModuleStep(in.instance)
				caller := scope{in.module.parent, parent, key, len(l.keys[childModule(parent, name, "")]), call.ForEachExpression}
				add(l.follow(call.Expressions[ref.name], caller, depth+1))
			}
		case toModule:
			add(l.outputLinks(ref, in, depth))
		}
	}
	return links, opaque
}

func (l *linker) resourceLinks(ref reference, in scope) []Link {
	address := ref.resourceIn(in.instance)
	if ref.key == "" {
		return l.instances[address]
	}
	address.Key = ref.key
	if _, exists := l.unsettled[address]; !exists {
		return nil
	}
	return []Link{{Address: address}}
}

func (l *linker) outputLinks(ref reference, in scope, depth int) (links []Link, opaque bool) {
	child := l.config.modules[childModule(in.module.path, ref.name, "")]
	if child == nil {
		return nil, true
	}
	for _, key := range l.keys[childModule(in.instance, ref.name, "")] {
		if ref.key != "" && ref.key != key {
			continue
		}
		var found []Link
		for _, output := range ref.outputsOf(child) {
			more, hides := l.follow(output, scope{module: child, instance: childModule(in.instance, ref.name, key)}, depth+1)
			found, opaque = union(found, more), opaque || hides
		}
		links = append(links, found...)
	}
	return links, opaque
}

// counterpart guesses that count.index or each.key picks the instance with the
// same key. For counts that needs both to be equal.
func (in scope) counterpart(links []Link) []Link {
	if len(links) < 2 || in.key == "" {
		return links
	}
	index, counted := keyIndex(in.key)
	if counted && len(links) == in.siblings && index < len(links) && links[index].Address.Key == in.key {
		return []Link{{Address: links[index].Address, Guessed: true}}
	}
	var same []Link
	for _, link := range links {
		if link.Address.Key == in.key || link.Address.Key == "" && strings.HasSuffix(link.Address.Module, in.key) {
			same = append(same, Link{Address: link.Address, Guessed: true})
		}
	}
	if len(same) == 0 || counted && len(same)*in.siblings != len(links) {
		return links
	}
	return same
}

func union(links, more []Link) []Link {
	have := make(map[Address]bool, len(links))
	for _, link := range links {
		have[link.Address] = true
	}
	for _, link := range more {
		if !have[link.Address] {
			links = append(links, link)
		}
	}
	return links
}
