package gce

import (
	"fmt"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
GKE clusters and node pools, Dataproc, Dataflow, Composer, notebooks,
autoscalers, reservations and the like make instances or disks that the plan
does not list, so a plan that creates or changes one cannot pass. Nor can one
that starts a group's proactive rolling update.`}

const byHand = "allow for it by hand, and accept it with --allow-unchecked " + model.NotModelled

// unmodelled maps resource types to what consumes on their behalf.
var unmodelled = map[string]string{
	"google_container_cluster":                   "GKE",
	"google_container_node_pool":                 "GKE",
	"google_dataproc_cluster":                    "Dataproc",
	"google_dataproc_batch":                      "Dataproc",
	"google_dataflow_job":                        "Dataflow",
	"google_dataflow_flex_template_job":          "Dataflow",
	"google_composer_environment":                "Composer",
	"google_notebooks_instance":                  "Vertex AI Workbench",
	"google_workbench_instance":                  "Vertex AI Workbench",
	"google_workstations_workstation_config":     "Cloud Workstations",
	"google_app_engine_flexible_app_version":     "App Engine",
	"google_deployment_manager_deployment":       "Deployment Manager",
	"google_tpu_node":                            "Cloud TPU",
	"google_tpu_v2_vm":                           "Cloud TPU",
	"google_compute_autoscaler":                  "an autoscaler",
	"google_compute_region_autoscaler":           "an autoscaler",
	"google_compute_reservation":                 "a reservation",
	"google_compute_node_group":                  "sole-tenant nodes",
	"google_compute_storage_pool":                "a storage pool",
	"google_compute_instance_from_machine_image": "a machine image",
	"google_compute_per_instance_config":         "a stateful group",
	"google_compute_region_per_instance_config":  "a stateful group",
	"google_compute_resize_request":              "a resize request",
	"google_compute_region_resize_request":       "a resize request",
}

func checkUnmodelled(c *model.Check) {
	for _, instance := range c.Instances {
		through := unmodelled[instance.Address.Type]
		if through != "" && !instance.Address.Data && (instance.Action.Creates() || instance.Action == plan.Update) {
			c.Unchecked(model.NotModelled, fmt.Sprintf("%s consumes through %s, which tffit cannot see into", instance.Address.Resource(), through),
				byHand, instance)
		}
	}
}
