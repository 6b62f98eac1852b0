package kube

import (
	"context"
	"net/http"
	"regexp"

	"github.com/tffit/tffit/cloud"
)

// The status is YAML from Cluster Autoscaler 1.30 on, and prose before.
var emptyGroup = regexp.MustCompile(`cloudProviderTarget(: |=)0\b`)

func (s *session) autoscaler(ctx context.Context) cloud.Section[cloud.KubernetesAutoscaler] {
	const name = "cluster-autoscaler-status"
	var reply struct {
		Kind    string
		Data    struct{ Status string }
		Details struct{ Name string }
	}
	switch status, problem := s.get(ctx, coreAPI+"/namespaces/kube-system/configmaps/"+name, nil, &reply); {
	// A proxy's 404 does not name the object.
	case status == http.StatusNotFound && reply.Details.Name == name:
		return cloud.Known(cloud.KubernetesAutoscaler{})
	case problem != "":
		return unread[cloud.KubernetesAutoscaler](status, problem)
	case reply.Kind != "ConfigMap":
		return unread[cloud.KubernetesAutoscaler](status, notTheAPI)
	}
	return cloud.Known(cloud.KubernetesAutoscaler{Running: true, EmptyGroups: emptyGroup.MatchString(reply.Data.Status)})
}
