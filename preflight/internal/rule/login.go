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
}

// LoginOf flattens a provider's configuration, or a block inside it.
func LoginOf(config plan.Value) Login {
	login := Login{Arguments: map[string]string{}}
	login.add("", config)
	return login
}

func (l *Login) add(path string, value plan.Value) {
	text, known := value.AsText()
	if !known {
		l.Unknown = append(l.Unknown, path)
		return
	}
	if text != "" {
		l.Arguments[path] = text
	}
	if path != "" {
		path += "."
	}
	items, _ := value.AsList()
	for i, item := range items {
		l.add(path+strconv.Itoa(i), item)
	}
	keys, _ := value.AsKeys()
	for _, key := range keys {
		l.add(path+key, value.Get(key))
	}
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
