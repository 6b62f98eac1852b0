package schema

import "slices"

// This table follows the source of the Kubernetes provider 3.2 and of the Helm
// provider. A type also stands for its twin that ends in "_v1".
var kubernetes = map[string]resource{
	"kubernetes_deployment":              object(),
	"kubernetes_daemonset":               object(),
	"kubernetes_daemon_set":              object(),
	"kubernetes_stateful_set":            object(),
	"kubernetes_replication_controller":  object(),
	"kubernetes_pod":                     object(),
	"kubernetes_job":                     object("labels"),
	"kubernetes_cron_job":                object("labels"),
	"kubernetes_persistent_volume_claim": object(),
	"kubernetes_namespace":               object(),
	"kubernetes_resource_quota":          object(),
	"kubernetes_limit_range":             object(),
	"kubernetes_priority_class":          object(),
	"kubernetes_storage_class":           object(),

	"kubernetes_manifest": {wrapped: words("manifest object")},
	"helm_release":        {optional: words("values set set_list set_sensitive postrender")},
}

// The default of type and of max_unavailable differs from block to block, so they
// are listed here. Neither changes a pod. Nor do the arguments that say to wait.
var kubernetesComputed = words(`id completion_mode default_request generation hostname image_pull_policy
	image_pull_secrets keyring kind limits name node_name persistent_volume_claim_retention_policy
	pod_management_policy readiness_gate replicas requests resource_version resources restart_policy
	revision_history_limit rolling_update scheduler_name selector service_account_name storage_class_name strategy
	termination_message_policy uid volume_mode volume_name
	type max_unavailable wait_for_rollout wait_for_completion wait_until_bound`)

var kubernetesDefaults = map[string]any{
	"allow_privilege_escalation": true, "allow_volume_expansion": true, "api_version": "v1",
	"automount_service_account_token": true, "backoff_limit": 6.0, "completions": 1.0, "concurrency_policy": "Allow",
	"default_mode": "0644", "divisor": "1", "dns_policy": "ClusterFirst", "enable_service_links": true,
	"expiration_seconds": 3600.0, "failed_jobs_history_limit": 1.0, "iscsi_interface": "default", "max_skew": 1.0,
	"max_surge": "25%", "mount_propagation": "None", "namespace": "default", "operator": "Equal", "parallelism": 1.0,
	"preemption_policy": "PreemptLowerPriority", "progress_deadline_seconds": 600.0, "protocol": "TCP",
	"rados_user": "admin", "rbd_pool": "rbd", "reclaim_policy": "Delete", "scheme": "HTTP", "status": "True",
	"successful_jobs_history_limit": 3.0, "termination_grace_period_seconds": 30.0,
	"termination_message_path": "/dev/termination-log", "volume_binding_mode": "Immediate", "when_deleted": "Retain",
	"when_scaled": "Retain", "when_unsatisfiable": "DoNotSchedule",
	"failure_threshold": 3.0, "period_seconds": 10.0, "success_threshold": 1.0, "timeout_seconds": 1.0,
}

func object(alsoComputed ...string) resource {
	return resource{
		computed: slices.Concat(kubernetesComputed, alsoComputed),
		defaults: kubernetesDefaults,
		blocks:   words("resources strategy rolling_update"),
	}
}
