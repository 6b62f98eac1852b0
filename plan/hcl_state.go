package plan

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tffit/tffit/plan/internal/eval"
	"github.com/tffit/tffit/plan/internal/schema"
)

const (
	largestState   = 256 << 20
	howToMakeState = "save one with `tofu show -json > state.json`"
)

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

// A stateFile is a raw state, or what show -json makes of one.
type stateFile struct {
	Version   int           `json:"version"`
	Resources []rawResource `json:"resources"`
	Encrypted present       `json:"encrypted_data"`

	FormatVersion string `json:"format_version"`
	Values        struct {
		Root stateModule `json:"root_module"`
	} `json:"values"`
	PlannedValues present `json:"planned_values"`
}

type rawResource struct {
	Module, Mode, Type, Name, Provider string
	Instances                          []struct {
		Key                       any `json:"index_key"`
		Status, Deposed, Provider string
		Attributes                map[string]any
		Sensitive                 [][]struct{ Value any } `json:"sensitive_attributes"`
		Dependencies              []string
		CreateFirst               bool `json:"create_before_destroy"`
	}
}

func findState(config *eval.Config, given string) (*state, error) {
	s := &state{objects: map[Address]*stateObject{}}
	name := given
	if given == "" {
		if name, s.elsewhere = localState(config); s.elsewhere != "" {
			return s, nil
		}
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) && given == "" {
		return s, nil
	}
	if err != nil {
		return nil, fmt.Errorf("the state cannot be read: %w; %s", err, howToMakeState)
	}
	data, err := eval.ReadText(file, largestState)
	if err = errors.Join(err, file.Close()); err == nil && (given != "" || len(data) > 0) {
		err = s.decode(data)
	}
	if err == nil && given != "" && s.elsewhere != "" {
		err = errors.New("the state " + s.elsewhere)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w; %s", name, err, howToMakeState)
	}
	return s, nil
}

// localState returns the path of the state, or else where it is.
func localState(config *eval.Config) (name, elsewhere string) {
	// What init recorded includes -backend-config.
	var recorded struct {
		Backend struct {
			Type   string
			Config struct {
				Path         string
				WorkspaceDir string `json:"workspace_dir"`
			}
		}
	}
	data, _ := os.ReadFile(filepath.Join(config.DataDir, "terraform.tfstate"))
	_ = json.Unmarshal(data, &recorded) // A folder need not have been initialised.
	if backend := cmp.Or(config.Backend, recorded.Backend.Type, "local"); backend != "local" {
		return "", fmt.Sprintf("is in the %s backend", backend)
	}
	if settings := recorded.Backend.Config; config.Workspace == "default" {
		name = cmp.Or(settings.Path, config.StatePath, "terraform.tfstate")
	} else {
		name = filepath.Join(cmp.Or(settings.WorkspaceDir, config.WorkspaceDir, "terraform.tfstate.d"), config.Workspace, "terraform.tfstate")
	}
	return config.Path(name), ""
}

func (s *state) decode(data []byte) error {
	if len(data) > largestState {
		return fmt.Errorf("the state is larger than %d MiB, which is tffit's limit", largestState>>20)
	}
	var file stateFile
	switch err := json.Unmarshal(data, &file); {
	case bool(file.Encrypted):
		s.elsewhere = "is encrypted"
	case bool(file.PlannedValues):
		return errors.New("this is a plan, not a state")
	case file.Version != 0 && file.Version != 4:
		return fmt.Errorf("this state has format %d, and tffit reads only format 4", file.Version)
	case err != nil || file.Version == 0 && file.FormatVersion == "":
		return errors.New("this is not a state" + malformedAt(err))
	}
	secrets := secretSet{}
	for _, resource := range file.Resources {
		s.addRaw(resource, secrets)
	}
	s.addShown(file.Values.Root, secrets, func(Address) bool { return true })
	s.secrets = secrets.longestFirst()
	return nil
}

func (s *state) add(object *stateObject, source string) {
	if object.attributes == nil {
		object.attributes = map[string]any{}
	}
	if object.deposed == "" {
		s.objects[object.address] = object
	} else {
		s.deposed = append(s.deposed, object)
	}
	object.provider.Type = path.Base(source)
	s.engine = engineOf(source, s.engine)
}

func (s *state) addRaw(resource rawResource, secrets secretSet) {
	for _, instance := range resource.Instances {
		object := &stateObject{
			address: Address{resource.Module, resource.Mode == "data", resource.Type, resource.Name, instanceKey(instance.Key)},
			deposed: instance.Deposed, attributes: instance.Attributes, tainted: instance.Status == "tainted",
			createFirst: instance.CreateFirst, dependedOn: instance.Dependencies, aliasKnown: true,
		}
		// It reads like module.a.provider["host/owner/type"].alias["key"].
		module, rest, _ := strings.Cut(cmp.Or(instance.Provider, resource.Provider), `provider["`)
		source, alias, _ := strings.Cut(rest, `"]`)
		object.provider.Module = strings.TrimSuffix(module, ".")
		for _, named := range splitSteps(strings.TrimPrefix(alias, ".")) {
			object.provider.Alias, object.provider.Key = named.name, named.key
		}
		s.add(object, source)
		schema.Unwrap(resource.Type, object.attributes)
		for _, steps := range instance.Sensitive {
			value := Value{object.attributes}
			for _, step := range steps {
				value = stepInto(value, step.Value)
			}
			secrets.add(value.raw, true)
		}
	}
}

// stepInto follows one step of a path in a raw state: a name, or a typed key.
func stepInto(value Value, step any) Value {
	if typed, is := step.(map[string]any); is {
		step = typed["value"]
	}
	key, items := Value{step}, value.items()
	if index, is := key.Int(); is && index >= 0 && index < int64(len(items)) {
		return items[index]
	}
	return value.Get(key.text())
}

func (s *state) addShown(module stateModule, secrets secretSet, wanted func(Address) bool) {
	for _, resource := range module.Resources {
		object := &stateObject{
			address: Address{module.Address, resource.Mode == "data", resource.Type, resource.Name, instanceKey(resource.Index)},
			deposed: resource.Deposed, tainted: resource.Tainted, dependedOn: resource.DependsOn,
		}
		if wanted(object.address) {
			var mask any
			// Both were decoded once already, and either may be absent.
			_, _ = json.Unmarshal(resource.Values, &object.attributes), json.Unmarshal(resource.Sensitive, &mask)
			s.add(object, resource.Provider)
			secrets.add(object.attributes, mask)
		}
	}
	for _, child := range module.Children {
		s.addShown(child, secrets, wanted)
	}
}
