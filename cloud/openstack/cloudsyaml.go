package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/utils/v2/openstack/clientconfig"
)

// clientconfig fills what an entry lacks from the variables with a prefix. With
// one that nobody sets, a sourced openrc cannot bend the entry to its project.
const (
	environmentFillsIn = "OS_"
	environmentIgnored = "TFFIT_UNSET_"
)

var yamlLine = regexp.MustCompile(`line \d+`)

// findEntry reads one cloud from clouds.yaml and secure.yaml. The parser's own
// messages quote the files, secrets included, so none is passed on.
func findEntry(name, region string) (*clientconfig.Cloud, error) {
	path, _, _ := clientconfig.FindAndReadCloudsYAML()
	entries, err := clientconfig.LoadCloudsYAML()
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no clouds.yaml to look up the cloud %q in; put one in the working directory, ~/.config/openstack or /etc/openstack, or set OS_CLIENT_CONFIG_FILE", name)
	} else if err != nil {
		return nil, unreadable(path, err)
	}
	if _, ok := entries[name]; !ok {
		known := cmp.Or(strings.Join(slices.Sorted(maps.Keys(entries)), ", "), "none")
		return nil, fmt.Errorf("no cloud %q in %s; name one that it has (%s)", name, path, known)
	}
	if _, err := clientconfig.LoadSecureCloudsYAML(); err != nil {
		return nil, unreadable("secure.yaml", err)
	}
	entry, err := clientconfig.GetCloudFromYAML(&clientconfig.ClientOpts{Cloud: name, RegionName: region})
	if err != nil {
		return nil, fmt.Errorf("the cloud %q in %s cannot be put together; check that clouds-public.yaml has its profile", name, path)
	}
	return entry, nil
}

func unreadable(path string, err error) error {
	if errors.As(err, new(*fs.PathError)) {
		return fmt.Errorf("%s cannot be read; check that it is a file and that you may read it", path)
	}
	return fmt.Errorf("%s is malformed; correct %s", path, cmp.Or(yamlLine.FindString(err.Error()), "its YAML"))
}

// isComplete reports whether an entry has a secret and a scope of its own.
func isComplete(auth *clientconfig.AuthInfo) bool {
	if auth == nil || auth.AuthURL == "" {
		return false
	}
	scoped := cmp.Or(auth.ProjectID, auth.ProjectName, auth.SystemScope) != ""
	return auth.ApplicationCredentialSecret != "" || auth.Token != "" || auth.Password != "" && scoped
}
