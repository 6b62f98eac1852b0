// Package tfstate finds and reads the state of a Terraform or OpenTofu
// configuration, either raw or as `show -json` prints it.
//
// A state holds secrets, so no error of this package quotes a value.
package tfstate

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/internal/textfile"
)

const sizeLimit = 256 * textfile.MiB

// Errors of Read that a caller may want to tell apart.
var (
	ErrEmpty     = errors.New("this is not a state, but an empty file")
	ErrEncrypted = errors.New("the state is encrypted")
)

// An Object is the current or a deposed object of a resource instance.
type Object struct {
	Address Address
	// Deposed is empty for the current object.
	Deposed string
	// Attributes holds what encoding/json decodes. It is never nil.
	Attributes map[string]any
	// Sensitive has the shape of Attributes, with true over each secret. A list in
	// it may be a map with the indexes for keys.
	Sensitive any
	Tainted   bool
	// DependsOn names blocks, with no instance keys.
	DependsOn []string
	Provider  Provider

	// Raw means that the object is from a raw state. Only that has CreateFirst and
	// the provider's alias, and it stores a value of any type along with the type.
	Raw         bool
	CreateFirst bool
}

// An Address converts to a plan.Address.
type Address struct {
	Module     string
	Data       bool
	Type, Name string
	Key        string
}

// A Provider is the provider block that made an object.
type Provider struct {
	// Source is like "registry.opentofu.org/hashicorp/aws".
	Source string
	// Module and Key are as in an Address.
	Module, Alias, Key string
}

// Key returns a decoded instance key as it stands in an address: `[0]`, `["a"]` or "".
func Key(index any) string {
	switch index := index.(type) {
	case float64:
		return "[" + strconv.Itoa(int(index)) + "]"
	case string:
		return "[" + string(hclwrite.TokensForValue(cty.StringVal(index)).Bytes()) + "]"
	}
	return ""
}

// A file has the fields of both forms of a state, and of what is mistaken for one.
type file struct {
	Version   int           `json:"version"`
	Resources []rawResource `json:"resources"`

	FormatVersion string `json:"format_version"`
	Shown

	Encrypted     json.RawMessage `json:"encrypted_data"`
	PlannedValues json.RawMessage `json:"planned_values"`
}

// Read returns the objects of a state, those of data sources included.
func Read(reader io.Reader) ([]Object, error) {
	data, err := textfile.Read(reader, sizeLimit)
	switch {
	case err != nil:
		return nil, err
	case len(data) == 0:
		return nil, ErrEmpty
	}
	var state file
	err = json.Unmarshal(data, &state)
	var mistyped *json.UnmarshalTypeError
	switch {
	case state.Encrypted != nil:
		return nil, ErrEncrypted
	case state.PlannedValues != nil:
		return nil, errors.New("this is a plan, not a state")
	case state.Version != 0 && state.Version != 4:
		return nil, fmt.Errorf("this state has format %d, and tffit reads only format 4", state.Version)
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return nil, errors.New("this is not a state at " + mistyped.Field)
	case err != nil || state.Version == 0 && state.FormatVersion == "":
		return nil, errors.New("this is not a state")
	}
	objects := state.Objects(func(Address) bool { return true })
	for _, resource := range state.Resources {
		objects = append(objects, resource.objects()...)
	}
	return objects, nil
}
