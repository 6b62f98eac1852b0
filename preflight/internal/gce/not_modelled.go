package gce

import (
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
GKE clusters and node pools, Dataproc, Dataflow, Composer, notebooks,
autoscalers, reservations and the like make instances or disks that the plan
does not list, so a plan that creates or changes one cannot pass. Nor can one
that starts a group's proactive rolling update, grows its pool of stopped
members, or puts an instance in a named reservation or on sole-tenant nodes.`}

var unmodelled = model.Unmodelled{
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
	"google_compute_bulk_per_instance_config":    "a stateful group",
	"google_hypercomputecluster_cluster":         "Cluster Director",
	"google_tpu_v2_queued_resource":              "Cloud TPU",
	"google_compute_resize_request":              "a resize request",
	"google_compute_region_resize_request":       "a resize request",
}

func checkUnmodelled(c *model.Check) {
	taking, _ := unmodelled.Changing(c.Apply)
	for _, instance := range taking {
		c.Skip(instance, unmodelled[instance.Address.Type])
	}
}

// prepaid names what an instance or a template runs on that holds its CPUs
// already, or is "".
func prepaid(object plan.Value) string {
	switch {
	case object.Get("reservation_affinity").First().Get("type").Text() == "SPECIFIC_RESERVATION":
		return "a reservation"
	case len(object.Get("scheduling").First().Get("node_affinities").Items()) > 0:
		return "sole-tenant nodes"
	}
	return ""
}
