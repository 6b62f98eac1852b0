package openstack_test

import (
	"testing"

	"github.com/tffit/tffit/plan"
)

func TestResourceTypes(t *testing.T) {
	run(t, []row{
		{"Magnum", creates("containerinfra_cluster_v1.k", 1, `{}`), nil, "incomplete not-modelled?", "Magnum"},
		{"a load balancer is renamed", changes(plan.Update, "lb_loadbalancer_v2.l", `{"name": "a"}`, `{"name": "b"}`), nil, "pass", ""},
		{"DNS is passed over", creates("dns_zone_v2.z", 1, `{}`), nil, "pass", "openstack_dns_zone_v2"},
		{"a type without a row", creates("quantum_computer_v9.q", 1, `{}`), nil, "incomplete not-modelled?", "quantum_computer"},
	})
}
