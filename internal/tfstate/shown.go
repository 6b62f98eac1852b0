package tfstate

import "encoding/json"

// Shown is a state as `show -json` prints it, alone or as a plan's prior state.
type Shown struct {
	Values struct {
		Root shownModule `json:"root_module"`
	} `json:"values"`
}

type shownModule struct {
	Address   string          `json:"address"`
	Resources []shownResource `json:"resources"`
	Children  []shownModule   `json:"child_modules"`
}

type shownResource struct {
	Mode      string          `json:"mode"`
	Type      string          `json:"type"`
	Name      string          `json:"name"`
	Index     any             `json:"index"`
	Provider  string          `json:"provider_name"`
	Deposed   string          `json:"deposed_key"`
	Tainted   bool            `json:"tainted"`
	DependsOn []string        `json:"depends_on"`
	Values    json.RawMessage `json:"values"`
	Sensitive json.RawMessage `json:"sensitive_values"`
}

// Objects returns all objects. Decoding attributes is slow, so those that
// withAttributes does not pick are left empty.
func (s *Shown) Objects(withAttributes func(Address) bool) []Object {
	return s.Values.Root.appendObjects(nil, withAttributes)
}

func (m *shownModule) appendObjects(objects []Object, withAttributes func(Address) bool) []Object {
	for _, resource := range m.Resources {
		object := Object{
			Address:   newAddress(m.Address, resource.Mode, resource.Type, resource.Name, resource.Index),
			Deposed:   resource.Deposed,
			Tainted:   resource.Tainted,
			DependsOn: resource.DependsOn,
			Provider:  Provider{Source: resource.Provider},
		}
		if withAttributes(object.Address) {
			// Both are valid JSON, or absent.
			_ = json.Unmarshal(resource.Values, &object.Attributes)
			_ = json.Unmarshal(resource.Sensitive, &object.Sensitive)
		}
		if object.Attributes == nil {
			object.Attributes = map[string]any{}
		}
		objects = append(objects, object)
	}
	for i := range m.Children {
		objects = m.Children[i].appendObjects(objects, withAttributes)
	}
	return objects
}
