package kube

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
)

// A witness is the part of any listed object that tells of other objects.
type witness struct {
	Metadata struct {
		Name, Namespace   string
		DeletionTimestamp string
		OwnerReferences   []struct{ Kind, Name string }
		Labels            map[string]string
	}
	Spec struct {
		NodeName string
		ClaimRef struct{ Namespace, Name string }
	}
	Status struct {
		Phase                            string
		Replicas, CurrentNumberScheduled int
		Used                             struct{ Pods string }
	}
}

// implies returns the keys of the lists that cannot be empty while this object
// of this resource exists.
func (w witness) implies(plural string) (keys []string) {
	switch {
	case w.Metadata.DeletionTimestamp != "":
	case plural == "pods":
		if w.Spec.NodeName != "" {
			keys = append(keys, "nodes")
		}
		for _, owner := range w.Metadata.OwnerReferences {
			keys = append(keys, w.listOfOwner(owner.Kind))
		}
	case plural == "persistentvolumeclaims" && w.Status.Phase == "Bound":
		keys = append(keys, "persistentvolumes")
	case plural == "persistentvolumes" && w.Status.Phase == "Bound":
		keys = append(keys, "persistentvolumeclaims/"+w.Spec.ClaimRef.Namespace)
	case w.Status.Replicas+w.Status.CurrentNumberScheduled > 0, w.Status.Used.Pods != "" && w.Status.Used.Pods != "0":
		keys = append(keys, "pods")
	}
	return keys
}

func (w witness) listOfOwner(kindName string) string {
	switch {
	case kindName == "DaemonSet":
		return "daemonsets"
	// Argo's Rollouts own ReplicaSets too, but label their pods otherwise.
	case kindName == "ReplicaSet" && w.Metadata.Labels["pod-template-hash"] != "":
		return "deployments/" + w.Metadata.Namespace
	}
	return strings.ToLower(kindName) + "s/" + w.Metadata.Namespace
}

// crossCheck withdraws each empty list that another list contradicts. A proxy
// that filters by role answers so, where the API server would refuse.
func crossCheck(lists map[string]cloud.Section[json.RawMessage]) {
	withdraw := func(key, evidence string) {
		if string(lists[key].Data) == "[]" {
			lists[key] = emptied(evidence)
		}
	}
	withdraw("namespaces", "every cluster has some")
	withdraw("priorityclasses", "every cluster has some")
	for _, key := range slices.Sorted(maps.Keys(lists)) {
		plural, _, _ := strings.Cut(key, "/")
		var witnesses []witness
		// A list that was not read has nothing to tell.
		_ = json.Unmarshal(lists[key].Data, &witnesses)
		for _, w := range witnesses {
			for _, implied := range w.implies(plural) {
				withdraw(implied, fmt.Sprintf("%s/%s shows that there are some", plural, w.Metadata.Name))
			}
		}
	}
}
