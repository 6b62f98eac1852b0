package openstack

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
Magnum clusters, Heat stacks, Trove instances, load balancers and Manila shares
make servers, volumes or ports through another service. What they take is not
in the plan, so a plan that creates or changes one cannot pass. Nor can a
shortage be a fail where the plan destroys or shrinks one.`}

var unmodelled = model.Unmodelled{
	"openstack_containerinfra_cluster_v1":   "Magnum",
	"openstack_containerinfra_nodegroup_v1": "Magnum",
	"openstack_orchestration_stack_v1":      "Heat",
	"openstack_db_instance_v1":              "Trove",
	"openstack_lb_loadbalancer_v2":          "Octavia",
	"openstack_sharedfilesystem_share_v2":   "Manila",
}

// checkUnmodelled runs after the other rules, whose findings start at first.
func checkUnmodelled(c *model.Check, first int) {
	taking, freeing := unmodelled.Changing(c.Apply)
	// Updating a load balancer only renames it.
	renames := func(i *model.Instance) bool {
		return i.Action == plan.Update && unmodelled[i.Address.Type] == "Octavia"
	}
	for _, instance := range slices.DeleteFunc(taking, renames) {
		c.Skip(instance, unmodelled[instance.Address.Type])
	}
	if freeing = slices.DeleteFunc(freeing, renames); len(freeing) == 0 {
		return
	}
	pooled := []string{model.NoValidHost, model.NoValidBackend, model.QuotaExceeded, model.AddressExhausted}
	found := c.Findings[first:]
	c.Findings = slices.Clip(c.Findings[:first])
	for _, finding := range found {
		if finding.Severity != report.SeverityFail || finding.Cause == model.Mistake || !slices.Contains(pooled, finding.Rule) {
			c.Findings = append(c.Findings, finding)
			continue
		}
		giver := freeing[0].Address
		c.Unchecked(finding.Rule, fmt.Sprintf("%s, unless %s gives enough back through %s", finding.Summary, giver.Resource(), unmodelled[giver.Type]),
			"apply that change first with -target, then check again", finding.About...)
	}
}
