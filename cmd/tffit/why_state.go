package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
)

const howToGiveState = "give it with `tofu state pull | tffit why --state - ...`"

// A stateFile holds no more of a state than ids, since the rest may be secret.
type stateFile struct {
	Version   int
	Resources []struct {
		Module, Mode, Type, Name string
		Instances                []struct {
			Key        json.RawMessage `json:"index_key"`
			Attributes struct{ ID any }
		}
	}
}

// readAddresses maps the ids of a state's servers and volumes to their addresses.
func readAddresses(path string) (map[string]string, error) {
	var data []byte
	var err error
	if path = cmp.Or(path, localStatePath()); path == "-" {
		data, err = io.ReadAll(os.Stdin)
	} else {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the state %s: %w; %s", path, withoutPath(err), howToGiveState)
	}
	var state stateFile
	if json.Unmarshal(data, &state) != nil || state.Version != 4 {
		return nil, fmt.Errorf("%s is not a state, or is encrypted; %s", path, howToGiveState)
	}
	addresses := map[string]string{}
	for _, resource := range state.Resources {
		if resource.Mode != "managed" || resource.Type != "openstack_compute_instance_v2" && !strings.HasPrefix(resource.Type, "openstack_blockstorage_volume_v") {
			continue
		}
		for _, instance := range resource.Instances {
			address := plan.Address{Module: resource.Module, Type: resource.Type, Name: resource.Name}
			var name string
			if json.Unmarshal(instance.Key, &name) == nil {
				address.Key = fmt.Sprintf("[%q]", name)
			} else if instance.Key != nil {
				address.Key = "[" + string(instance.Key) + "]"
			}
			if id, given := instance.Attributes.ID.(string); given {
				addresses[id] = address.String()
			}
		}
	}
	return addresses, nil
}

func localStatePath() string {
	selected, _ := os.ReadFile(filepath.Join(cmp.Or(os.Getenv("TF_DATA_DIR"), ".terraform"), "environment"))
	if workspace := cmp.Or(os.Getenv("TF_WORKSPACE"), strings.TrimSpace(string(selected)), "default"); workspace != "default" {
		return filepath.Join("terraform.tfstate.d", workspace, "terraform.tfstate")
	}
	return "terraform.tfstate"
}

// idsAt returns the ids at an instance's address, or under a resource's or a module's.
func idsAt(wanted string, addresses map[string]string) (ids []string, err error) {
	for id, address := range addresses {
		if rest, found := strings.CutPrefix(address, wanted); found && (rest == "" || rest[0] == '.' || rest[0] == '[') {
			ids = append(ids, id)
		}
	}
	if ids == nil {
		hint := didYouMean(wanted, slices.Sorted(maps.Values(addresses)), "`tofu state list` shows what it has")
		return nil, fmt.Errorf("the state has no server or volume at %s; %s", wanted, hint)
	}
	slices.Sort(ids)
	return ids, nil
}
