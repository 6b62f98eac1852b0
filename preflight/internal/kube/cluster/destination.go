package cluster

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/kube/nodepool"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// A destination is the cluster that a provider block leads to.
type destination struct {
	query cloud.KubernetesQuery
	// resource, if not nil, is the cluster in the same plan. It is planned too if it is new.
	resource, planned *apply.Instance
}

var (
	// locating are the arguments that say which cluster is meant.
	locating  = []string{"host", "config_path", "config_paths", "config_context", "config_context_cluster"}
	loggingIn = object.Set(`config_context_auth_info token username password client_certificate client_key
		cluster_ca_certificate insecure tls_server_name proxy_url exec load_config_file`)
)

func isOfLogin(path string) bool {
	name, _, _ := strings.Cut(path, ".")
	return loggingIn[name] || slices.Contains(locating, name)
}

func destinationOf(changes *apply.Apply, instance *apply.Instance) *destination {
	if object.IsYAML(instance) {
		return &destination{}
	}
	provider := instance.Block.Provider
	config := provider.Config
	if instance.Is(object.HelmRelease) {
		// It is a block up to version 2 of the provider, and an attribute since.
		config = rule.After(instance).Decoded(config).Get("kubernetes").Block().Value()
	}
	login := rule.LoginOf(config)
	to := &destination{query: cloud.KubernetesQuery{
		Selector:     cloud.KubernetesSelector{Provider: provider.Name, Alias: provider.Alias},
		Login:        login.Joined("\x00"),
		UnknownLogin: slices.DeleteFunc(login.UnknownNames(), func(name string) bool { return !isOfLogin(name) }),
	}}
	maps.DeleteFunc(to.query.Login, func(path, _ string) bool { return !isOfLogin(path) })
	if config.Pending() {
		to.query.UnknownLogin = []string{"host"}
	}

	var where string
	for _, name := range locating {
		if slices.Contains(to.query.UnknownLogin, name) {
			to.follow(clusterBehind(changes, instance, config.Get(name)))
			where += "?" + to.query.Login["host"]
			break
		}
		where += to.query.Login[name] + "\n"
	}
	if strings.TrimSpace(where) != "" {
		to.query.Selector.Where = fmt.Sprintf("%.6x", sha256.Sum256([]byte(where)))
	}
	return to
}

// follow takes a cluster resource, which may be nil, in place of a host that is not known.
func (to *destination) follow(resource *apply.Instance) {
	if resource == nil || to.query.Login["host"] != "" {
		return
	}
	to.resource = resource
	if resource.Action.Creates() {
		to.planned = resource
	} else if nodepool.EndpointOf(resource) != "" {
		to.query.Login["host"] = nodepool.EndpointOf(resource)
	}
}

// clusterBehind returns the cluster resource that an unknown value surely comes from, by
// itself or by way of a data source, or nil.
func clusterBehind(changes *apply.Apply, user *apply.Instance, value plan.Value) *apply.Instance {
	resource := user.Source(value, nodepool.ClusterTypes...)
	links := value.Links()
	if resource != nil || len(links) != 1 || links[0].Guessed {
		return resource
	}
	find := func(matches func(*apply.Instance) bool) *apply.Instance {
		at := slices.IndexFunc(changes.Instances, func(i *apply.Instance) bool { return i.Plan == user.Plan && matches(i) })
		if at < 0 {
			return nil
		}
		return changes.Instances[at]
	}
	read := find(func(i *apply.Instance) bool { return i.Address == links[0].Address })
	if read == nil || !slices.Contains(nodepool.ClusterTypes, read.Address.Type) {
		return nil
	}
	name, given := rule.Arg(read, "name").Literal()
	if !given {
		return rule.Arg(read, "name").Source(read.Address.Type)
	}
	return find(func(i *apply.Instance) bool { return i.Is(read.Address.Type) && rule.Arg(i, "name").Surely(name) })
}
