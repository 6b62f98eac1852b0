package cloud

import (
	"encoding/json"
	"slices"
)

// Kubernetes is what was read from one cluster.
type Kubernetes struct {
	// Selectors are the ways in which the plans named this cluster.
	Selectors []KubernetesSelector `json:"selectors,omitempty"`
	// Name is the kubeconfig context, or else the host of the API server.
	Name string `json:"name"`
	// Site is a digest of the API server's address.
	Site string `json:"site"`
	// Namespace is where kubectl puts an object that names none.
	Namespace string `json:"namespace,omitempty"`
	// Unreachable says why nothing could be asked, as a clause.
	Unreachable string `json:"unreachable,omitempty"`
	// OpenStack tells whether the environment holds an OpenStack login too.
	OpenStack bool `json:"openstack,omitempty"`

	// Lists is keyed by a resource, such as "nodes", or by one in a namespace,
	// such as "resourcequotas/default". Each is a JSON array of objects in the
	// API's form, cut down to what bears on scheduling.
	Lists map[string]Section[json.RawMessage] `json:"lists,omitempty"`
	// Autoscaler is read with the nodes, from the Cluster Autoscaler's status.
	Autoscaler Section[KubernetesAutoscaler] `json:"autoscaler,omitzero"`
}

// A KubernetesAutoscaler is what the Cluster Autoscaler says of itself.
type KubernetesAutoscaler struct {
	Running bool `json:"running,omitempty"`
	// EmptyGroups means that it may add nodes unlike any that exist.
	EmptyGroups bool `json:"empty_groups,omitempty"`
}

// A KubernetesSelector is a cluster as a configuration names it.
type KubernetesSelector struct {
	// Provider is "kubernetes", "helm" or "kubectl", and empty for plain YAML.
	Provider string `json:"provider,omitempty"`
	Alias    string `json:"alias,omitempty"`
	// Where is a digest of the block's host, kubeconfig files and context. It is
	// empty if the block leaves them all to the environment.
	Where string `json:"where,omitempty"`
}

// A KubernetesQuery asks for lists of one cluster.
type KubernetesQuery struct {
	Selector KubernetesSelector
	// Login holds the provider block's arguments by their names there, secrets
	// included. Blocks and maps are flattened, as in "exec.env.HOME", and the
	// items of a list are joined by NUL.
	Login map[string]string
	// UnknownLogin names the block's arguments whose values could not be told.
	UnknownLogin []string
	// Lists are keys of Kubernetes.Lists. One that ends in "/" stands for the
	// default namespace.
	Lists []string
	// Names are cluster-wide objects that the plans refer to, such as
	// "storageclasses/fast". They are asked for if their list is empty.
	Names []string
}

// FindKubernetes returns the cluster that answers the selector, or nil. A
// selector that names no cluster matches a snapshot that holds only one.
func (s *Snapshot) FindKubernetes(selector KubernetesSelector) *Kubernetes {
	for _, cluster := range s.Kubernetes {
		if slices.Contains(cluster.Selectors, selector) {
			return cluster
		}
	}
	if len(s.Kubernetes) == 1 && selector.Where == "" && selector.Alias == "" {
		return s.Kubernetes[0]
	}
	return nil
}
