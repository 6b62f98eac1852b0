package openstack

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// neutronQuotas maps resource types to the quota that each object counts in.
var neutronQuotas = map[string]string{
	networkType:                           "network",
	subnetType:                            "subnet",
	portType:                              "port",
	routerType:                            "router",
	securityRuleType:                      "security_group_rule",
	floatingIPTypes[0]:                    "floatingip",
	floatingIPTypes[1]:                    "floatingip",
	securityGroupType[0]:                  "security_group",
	securityGroupType[1]:                  "security_group",
	"openstack_networking_rbac_policy_v2": "rbac_policy",
	"openstack_networking_subnetpool_v2":  "subnetpool",
	"openstack_networking_trunk_v2":       "trunk",
}

// Neutron's stock templates: egress for IPv4 and IPv6, and in the project's
// default group ingress from itself as well.
const rulesOfNewGroup, rulesOfDefaultGroup = 2, 4

func (t *target) checkNetworkQuotas() {
	neutron := service{"Neutron", t.NetworkQuotas, []string{"openstack_networking_quota_v2"}, []string{"network", "subnet", "port"}}
	claims := ledger{}
	for _, instance := range t.instances {
		if name := neutronQuotas[instance.Address.Type]; name != "" && name != "port" {
			claims.add(name, func(c *model.Claims) { countOne(c, instance) })
		}
		if instance.Is(securityGroupType...) {
			claims.add("security_group_rule", func(c *model.Claims) { t.claimGroupRules(c, instance) })
		}
	}
	claims.add("port", t.claimPortQuota)
	quotas := t.quotasOf(neutron, claims)
	if groups, listed := quotas["security_group"]; listed && groups.Used == 0 && len(claims["security_group"]) > 0 {
		// The default group is made on first use.
		quotas["security_group"] = cloud.Quota{Limit: groups.Limit, Used: 1}
		if rules, listed := quotas["security_group_rule"]; listed {
			quotas["security_group_rule"] = cloud.Quota{Limit: rules.Limit, Used: rules.Used + rulesOfDefaultGroup}
		}
	}
	t.judgeQuotas(neutron, quotas, claims)
}

func (t *target) claimGroupRules(claims *model.Claims, instance *model.Instance) {
	if !instance.Before.Get("delete_default_rules").True() {
		claims.Free(instance, rulesOfNewGroup)
	}
	claims.Free(instance, int64(len(instance.Before.Get("rule").Items())))
	if !instance.Action.Creates() {
		return
	}
	for _, argument := range []string{"rule", "delete_default_rules"} {
		if instance.After.Get(argument).Pending() {
			t.check.Unknown(model.QuotaExceeded, instance, argument)
			return
		}
	}
	claims.Take(instance, int64(len(instance.After.Get("rule").Items())))
	rules := t.NetworkQuotas.Data["security_group_rule"]
	if !instance.After.Get("delete_default_rules").True() || rules.Used+rulesOfNewGroup > rules.Limit {
		claims.Take(instance, rulesOfNewGroup)
		return
	}
	// The default rules count until the provider deletes them, which is before
	// the group's own rules take their place.
	passing := int64(rulesOfNewGroup)
	for _, rule := range t.planned.byType[securityRuleType] {
		if owner, _ := rule.Linked(rule.After.Get("security_group_id"), securityGroupType...); owner == instance {
			passing--
		}
	}
	claims.Add(instance, instance.Take, max(passing, 0), true)
}

func (t *target) claimPortQuota(claims *model.Claims) {
	var checked []order.Step
	for _, use := range t.ports {
		if use.charge == charged && use.count > 0 {
			checked = append(checked, use.step)
		}
	}
	if len(checked) == 0 {
		return
	}
	var first []bool
	if slices.ContainsFunc(t.ports, func(use portUse) bool { return use.charge == counted }) {
		first = t.check.Graph.Ancestors(checked...)
	}
	for _, use := range t.ports {
		if use.charge != uncharged {
			// A port that is never refused harms only those that come after it.
			claims.Add(use.instance, use.step, use.count, use.maybe || use.charge == counted && use.count > 0 && !first[use.step])
		}
	}
}
