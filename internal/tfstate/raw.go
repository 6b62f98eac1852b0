package tfstate

import (
	"cmp"
	"strconv"
	"strings"
)

type rawResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []struct {
		Key                       any `json:"index_key"`
		Status, Deposed, Provider string
		Attributes                map[string]any
		Sensitive                 [][]pathStep `json:"sensitive_attributes"`
		Dependencies              []string
		CreateFirst               bool `json:"create_before_destroy"`
	}
}

// A pathStep holds the name of an attribute, or a key along with its type.
type pathStep struct{ Value any }

func (r rawResource) objects() []Object {
	objects := make([]Object, len(r.Instances))
	for i, instance := range r.Instances {
		objects[i] = Object{
			Address:     newAddress(r.Module, r.Mode, r.Type, r.Name, instance.Key),
			Deposed:     instance.Deposed,
			Attributes:  instance.Attributes,
			Tainted:     instance.Status == "tainted",
			DependsOn:   instance.Dependencies,
			Provider:    parseProvider(cmp.Or(instance.Provider, r.Provider)),
			Raw:         true,
			CreateFirst: instance.CreateFirst,
		}
		if instance.Attributes == nil {
			objects[i].Attributes = map[string]any{}
		}
		for _, path := range instance.Sensitive {
			objects[i].Sensitive = withPath(objects[i].Sensitive, path)
		}
	}
	return objects
}

func newAddress(module, mode, kind, name string, index any) Address {
	return Address{Module: module, Data: mode == "data", Type: kind, Name: name, Key: Key(index)}
}

// parseProvider reads an address like module.a.provider["host/owner/type"].alias["key"].
func parseProvider(address string) Provider {
	module, rest, _ := strings.Cut(address, `provider["`)
	source, rest, _ := strings.Cut(rest, `"]`)
	rest = strings.TrimPrefix(rest, ".")
	alias, _, _ := strings.Cut(rest, "[")
	return Provider{Source: source, Module: strings.TrimSuffix(module, "."), Alias: alias, Key: rest[len(alias):]}
}

// withPath sets a mask to true at a path.
func withPath(mask any, path []pathStep) any {
	if len(path) == 0 || mask == true {
		return true
	}
	name, named := path[0].name()
	if !named {
		// The element of a set is its own key, so the whole set is covered.
		return true
	}
	masks, is := mask.(map[string]any)
	if !is {
		masks = map[string]any{}
	}
	masks[name] = withPath(masks[name], path[1:])
	return masks
}

func (s pathStep) name() (string, bool) {
	value := s.Value
	if typed, is := value.(map[string]any); is {
		value = typed["value"]
	}
	if index, is := value.(float64); is {
		return strconv.Itoa(int(index)), true
	}
	name, is := value.(string)
	return name, is
}
