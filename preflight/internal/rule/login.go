package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/plan"
)

// A Login is the arguments of a provider block, secrets included. Each is known by
// its path, such as "region", "endpoint_overrides.compute" or "exec.0.args.1".
type Login struct {
	// Arguments has those that are set and known.
	Arguments map[string]string
	// Unknown has the paths of those that are not known, in order.
	Unknown []string
	// lists has the same as Arguments, by their paths without indexes.
	lists map[string][]string
}

// LoginOf flattens a provider's configuration, or a block inside it.
func LoginOf(config plan.Value) Login {
	login := Login{Arguments: map[string]string{}, lists: map[string][]string{}}
	login.add(config, "", "")
	return login
}

func (l *Login) add(value plan.Value, path, withoutIndexes string) {
	text, known := value.AsText()
	if !known {
		l.Unknown = append(l.Unknown, path)
		return
	}
	if text != "" {
		l.Arguments[path] = text
		l.lists[withoutIndexes] = append(l.lists[withoutIndexes], text)
	}
	below := func(path, step string) string { return strings.TrimPrefix(path+"."+step, ".") }
	items, _ := value.AsList()
	for i, item := range items {
		l.add(item, below(path, strconv.Itoa(i)), withoutIndexes)
	}
	keys, _ := value.AsKeys()
	for _, key := range keys {
		l.add(value.Get(key), below(path, key), below(withoutIndexes, key))
	}
}

// Joined is Arguments with each list as one text, under a path such as "exec.args".
func (l Login) Joined(separator string) map[string]string {
	joined := map[string]string{}
	for path, items := range l.lists {
		joined[path] = strings.Join(items, separator)
	}
	return joined
}

// UnknownNames returns the arguments of the block that are not known in full. The
// name "" means that the whole block is not known.
func (l Login) UnknownNames() []string {
	var names []string
	for _, path := range l.Unknown {
		name, _, _ := strings.Cut(path, ".")
		names = append(names, name)
	}
	return slices.Compact(names)
}
