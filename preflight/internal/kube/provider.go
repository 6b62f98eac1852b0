package kube

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A destination is the cluster that a provider block leads to.
type destination struct {
	query cloud.KubernetesQuery
	// planned, if not nil, is the cluster that the same plan creates.
	planned *model.Instance
	// assumption says how a host that the plan does not show was found.
	assumption string
}

var (
	// locating are the arguments that say which cluster is meant.
	locating  = []string{"host", "config_path", "config_paths", "config_context", "config_context_cluster"}
	loggingIn = set(`config_context_auth_info token username password client_certificate client_key cluster_ca_certificate
		insecure tls_server_name proxy_url exec load_config_file`)
)

func destinationOf(apply *model.Apply, instance *model.Instance) *destination {
	provider := instance.Block.Provider
	d := &destination{}
	if provider.Name == fromYAML {
		return d
	}
	q := &d.query
	q.Selector, q.Login = cloud.KubernetesSelector{Provider: provider.Name, Alias: provider.Alias}, map[string]string{}
	config := provider.Config
	if instance.Is(helmRelease) {
		// A block up to version 2 of the provider, and an attribute since.
		if config = config.Get("kubernetes"); len(config.Items()) > 0 {
			config = config.First()
		}
	}
	if config.Pending() {
		q.UnknownLogin = []string{"host"}
	}
	for _, name := range config.Keys() {
		if loggingIn[name] || slices.Contains(locating, name) {
			flatten(q, name, config.Get(name))
		}
	}
	where := ""
	for _, name := range locating {
		if slices.Contains(q.UnknownLogin, name) {
			d.findCluster(apply, instance, config.Get(name))
			where += "?" + q.Login["host"]
			break
		}
		where += q.Login[name] + "\n"
	}
	if strings.TrimSpace(where) != "" {
		q.Selector.Where = fmt.Sprintf("%.6x", sha256.Sum256([]byte(where)))
	}
	return d
}

func flatten(q *cloud.KubernetesQuery, name string, value plan.Value) {
	if value.Pending() {
		if argument, _, _ := strings.Cut(name, "."); !slices.Contains(q.UnknownLogin, argument) {
			q.UnknownLogin = append(q.UnknownLogin, argument)
		}
		return
	}
	for _, key := range value.Keys() {
		flatten(q, name+"."+key, value.Get(key))
	}
	for _, item := range value.Items() {
		flatten(q, name, item)
	}
	if earlier, more := q.Login[name]; more && value.Text() != "" {
		q.Login[name] = earlier + "\x00" + value.Text()
	} else if value.Text() != "" {
		q.Login[name] = value.Text()
	}
}

// findCluster looks for the cluster resource behind a host that is not known.
func (d *destination) findCluster(apply *model.Apply, instance *model.Instance, host plan.Value) {
	if d.query.Login["host"] != "" {
		return
	}
	cluster, _ := instance.Linked(host, clusterTypes...)
	if cluster == nil {
		for _, other := range apply.Instances {
			if other.Plan != instance.Plan || !other.Is(clusterTypes...) || !other.Stays() {
				continue
			}
			if cluster != nil {
				return
			}
			cluster = other
		}
		if cluster == nil {
			return
		}
		d.assumption = fmt.Sprintf("the %s provider leads to %s, the only cluster in the plan", d.query.Selector.Provider, cluster.Address)
	}
	if cluster.Action.Creates() {
		d.planned = cluster
	} else if endpoint := endpointOf(cluster); endpoint != "" {
		d.query.Login["host"] = endpoint
	}
}

func endpointOf(cluster *model.Instance) string {
	if cluster.Is(aksCluster) {
		return cluster.After.Get("fqdn").Text()
	}
	return cluster.After.Get("endpoint").Text()
}
