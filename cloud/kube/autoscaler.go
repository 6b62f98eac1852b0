package kube

import (
	"context"
	"net/http"
	"regexp"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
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
	err := s.get(ctx, coreAPI+"/namespaces/kube-system/configmaps/"+name, nil, &reply)
	switch {
	// A proxy's 404 does not name the object.
	case source.HasCode(err, http.StatusNotFound) && reply.Details.Name == name:
		return cloud.Known(cloud.KubernetesAutoscaler{})
	case err != nil:
		return source.Unread[cloud.KubernetesAutoscaler](err)
	case reply.Kind != "ConfigMap":
		return source.Unread[cloud.KubernetesAutoscaler](notTheAPI(apiServer))
	}
	return cloud.Known(cloud.KubernetesAutoscaler{Running: true, EmptyGroups: emptyGroup.MatchString(reply.Data.Status)})
}
