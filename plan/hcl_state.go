package plan

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/tffit/tffit/internal/tfstate"
	"github.com/tffit/tffit/plan/internal/eval"
	"github.com/tffit/tffit/plan/internal/schema"
)

const howToMakeState = "save one with `tofu show -json > state.json`"

type state struct {
	// objects holds the current object of each instance, and deposed the others.
	objects map[Address]*stateObject
	deposed []*stateObject
	secrets []string
	engine  string
	// elsewhere says why the state is not at hand, if it is not.
	elsewhere string
}

type stateObject struct {
	address              Address
	deposed              string
	attributes           map[string]any
	tainted, createFirst bool
	dependedOn           []string
	provider             eval.Provider
	aliasKnown           bool
}

// findState reads the state that is given, or else the folder's own.
func findState(folder tfstate.Folder, given string) (*state, error) {
	if given != "" {
		return readState(given)
	}
	name, elsewhere := folder.Locate()
	if elsewhere != "" {
		return &state{objects: map[Address]*stateObject{}, elsewhere: elsewhere}, nil
	}
	local, err := readState(name)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, tfstate.ErrEmpty):
		return newState(nil), nil
	case errors.Is(err, tfstate.ErrEncrypted):
		return &state{objects: map[Address]*stateObject{}, elsewhere: "is encrypted"}, nil
	}
	return local, err
}

func readState(name string) (*state, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("the state cannot be read: %w; %s", err, howToMakeState)
	}
	objects, err := tfstate.Read(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w; %s", name, err, howToMakeState)
	}
	return newState(objects), nil
}

func newState(objects []tfstate.Object) *state {
	s := &state{objects: map[Address]*stateObject{}}
	secrets := secretSet{}
	for _, stored := range objects {
		if stored.Raw {
			schema.Unwrap(stored.Address.Type, stored.Attributes)
		}
		secrets.add(stored.Attributes, stored.Sensitive)
		s.engine = engineOf(stored.Provider.Source, s.engine)
		s.add(stored)
	}
	s.secrets = secrets.longestFirst()
	return s
}

func (s *state) add(stored tfstate.Object) {
	object := &stateObject{
		address:     Address(stored.Address),
		deposed:     stored.Deposed,
		attributes:  stored.Attributes,
		tainted:     stored.Tainted,
		createFirst: stored.CreateFirst,
		dependedOn:  stored.DependsOn,
		provider: eval.Provider{
			Type:   path.Base(stored.Provider.Source),
			Module: stored.Provider.Module,
			Alias:  stored.Provider.Alias,
			Key:    stored.Provider.Key,
		},
		aliasKnown: stored.Raw,
	}
	if object.deposed == "" {
		s.objects[object.address] = object
	} else {
		s.deposed = append(s.deposed, object)
	}
}
