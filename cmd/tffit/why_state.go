package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/tffit/tffit/internal/textfile"
	"github.com/tffit/tffit/internal/tfstate"
	"github.com/tffit/tffit/plan"
)

const howToGiveState = "give it with `tofu state pull | tffit why --state - ...`"

// readAddresses maps the ids of a state's servers and volumes to their addresses. It
// keeps no more of the state, since the rest may be secret.
func readAddresses(path string) (map[string]string, error) {
	if path == "" {
		local, elsewhere := tfstate.Folder{Dir: "."}.Locate()
		if elsewhere != "" {
			return nil, fmt.Errorf("the state %s; %s", elsewhere, howToGiveState)
		}
		path = local
	}
	objects, err := readState(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the state %s: %w; %s", path, textfile.WithoutPath(err), howToGiveState)
	}
	addresses := map[string]string{}
	for _, object := range objects {
		address := plan.Address(object.Address)
		isServer := address.Type == "openstack_compute_instance_v2"
		isVolume := strings.HasPrefix(address.Type, "openstack_blockstorage_volume_v")
		id, given := object.Attributes["id"].(string)
		if given && !address.Data && (isServer || isVolume) {
			addresses[id] = address.String()
		}
	}
	return addresses, nil
}

func readState(path string) ([]tfstate.Object, error) {
	if path == "-" {
		return tfstate.Read(os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	objects, err := tfstate.Read(file)
	return objects, errors.Join(err, file.Close())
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
