package kube

import (
	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// passedOver has the types of the provider that are none of object.Kinds. They make no
// pod and no claim, though some count against a quota or change a node.
var passedOver = rule.NewTypeList("kubernetes_", "", `
	annotations api_service api_service_v1 certificate_signing_request certificate_signing_request_v1 cluster_role
	cluster_role_binding cluster_role_binding_v1 cluster_role_v1 config_map config_map_v1 config_map_v1_data
	default_service_account default_service_account_v1 endpoint_slice_v1 endpoints endpoints_v1 env
	horizontal_pod_autoscaler horizontal_pod_autoscaler_v1 horizontal_pod_autoscaler_v2
	horizontal_pod_autoscaler_v2beta2 ingress ingress_class ingress_class_v1 ingress_v1 labels
	mutating_webhook_configuration mutating_webhook_configuration_v1 network_policy network_policy_v1 node_taint
	pod_disruption_budget pod_disruption_budget_v1 pod_security_policy pod_security_policy_v1beta1 role role_binding
	role_binding_v1 role_v1 secret secret_v1 secret_v1_data service service_account service_account_v1 service_v1
	token_request_v1 validating_admission_policy_v1 validating_webhook_configuration
	validating_webhook_configuration_v1`)

func roleOf(resourceType string) rule.Role {
	switch {
	case object.OtherInstallers[resourceType]:
		return rule.Unmodelled
	case cluster.AppliesObjects(resourceType):
		return rule.Judged
	}
	return passedOver.RoleOf(resourceType)
}
