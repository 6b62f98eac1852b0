package openstack

import (
	"fmt"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
Magnum clusters, Heat stacks, Trove instances, load balancers and Manila shares
make servers, volumes or ports through another service. What they take is not
in the plan, so a plan that creates or changes one cannot pass.`}

// unmodelled maps resource types to the service that consumes on their behalf.
var unmodelled = map[string]string{
	"openstack_containerinfra_cluster_v1":   "Magnum",
	"openstack_containerinfra_nodegroup_v1": "Magnum",
	"openstack_orchestration_stack_v1":      "Heat",
	"openstack_db_instance_v1":              "Trove",
	"openstack_lb_loadbalancer_v2":          "Octavia",
	"openstack_sharedfilesystem_share_v2":   "Manila",
}

func checkUnmodelled(c *model.Check) {
	for _, instance := range c.Instances {
		service := unmodelled[instance.Address.Type]
		// Updating a load balancer only renames or retags it.
		grows := instance.Action.Creates() || instance.Action == plan.Update && service != "Octavia"
		if service != "" && grows && !instance.Address.Data {
			c.Unchecked(model.NotModelled, fmt.Sprintf("%s consumes through %s, which tffit cannot see into", instance.Address.Resource(), service),
				"allow for it by hand, and accept it with --allow-unchecked "+model.NotModelled, instance)
		}
	}
}
