package openstack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

func (t *target) checkComputeQuotas() {
	nova := service{"Nova", t.ComputeQuotas, []string{"openstack_compute_quotaset_v2"}, []string{"instances", "cores", "ram"}}
	unified := t.usesUnifiedLimits()
	claims, unifiedClaims := ledger{}, ledger{}
	for _, s := range t.servers {
		if unified {
			s.claimUnified(unifiedClaims)
		} else {
			s.claim(claims)
		}
	}
	for _, instance := range t.instances {
		name := map[string]string{groupType: "server_groups", keyPairType: "key_pairs"}[instance.Address.Type]
		if name != "" {
			claims.add(name, func(c *model.Claims) { countOne(c, instance) })
		}
	}
	t.checkUnifiedLimits(unifiedClaims)
	members := t.memberClaims()
	for _, g := range t.groups {
		claims.add("server_group_members", func(c *model.Claims) { *c = append(*c, members[g]...) })
	}
	quotas := t.quotasOf(nova, claims)
	// Nova reports no use for these two, which it counts by user and by group.
	if quota, listed := quotas["key_pairs"]; listed && len(claims["key_pairs"].Takers()) > 0 &&
		t.readable(t.KeyPairs, model.QuotaExceeded, "the key pairs", claims["key_pairs"].Takers()...) {
		quotas["key_pairs"] = cloud.Quota{Limit: quota.Limit, Used: int64(len(t.KeyPairs.Data))}
	}
	if quota, listed := quotas["server_group_members"]; listed {
		for _, g := range t.groups {
			quota.Used = t.ownMembers(g)
			// Only the list of servers tells whose the members are.
			if joiners := members[g].Takers(); quota.Used > 0 && quota.Limit >= 0 && quota.Used+int64(len(joiners)) > quota.Limit &&
				!t.readable(t.Servers, model.QuotaExceeded, "the servers", joiners...) {
				quota.Used = 0
			}
			t.judgeQuota(nova, "server_group_members", fmt.Sprintf("the server_group_members quota in group %q", g.Name), quota, members[g])
		}
	}
	delete(claims, "server_group_members")
	t.judgeQuotas(nova, quotas, claims)
}

// countOne claims one unit for a new object, and gives back that of an old one.
func countOne(claims *model.Claims, instance *model.Instance) {
	if instance.Action.Creates() {
		claims.Take(instance, 1)
	}
	claims.Free(instance, 1)
}

func (s *server) claim(claims ledger) {
	claims.add("instances", func(c *model.Claims) { countOne(c, s.Instance) })
	old, seen := s.oldFlavor()
	// Counted from Placement, a server without a host holds no cores or memory.
	if s.old != nil && s.old.HostID == "" && s.target.settings.flag("quota.count_usage_from_placement", false) {
		old = &cloud.Flavor{}
	}
	for name, size := range map[string]func(*cloud.Flavor) int64{
		"cores": func(f *cloud.Flavor) int64 { return f.VCPUs },
		"ram":   func(f *cloud.Flavor) int64 { return f.RAMMB },
	} {
		claims.add(name, func(c *model.Claims) {
			if s.flavor != nil && (s.resized || s.Action.Creates()) {
				c.Take(s.Instance, size(s.flavor))
			}
			s.giveBack(c, old, seen || s.resized && old != nil, size)
		})
	}
}

// unknownSize stands for a flavor that is gone, and may have been of any size.
const unknownSize = 1 << 40

func (s *server) giveBack(claims *model.Claims, old *cloud.Flavor, certain bool, size func(*cloud.Flavor) int64) {
	step, amount := s.Free, int64(unknownSize)
	if s.resized && s.flavor != nil {
		step = s.Take
	}
	if old != nil {
		amount = size(old)
	}
	claims.Add(s.Instance, step, -amount, !certain)
}

// usesUnifiedLimits goes by nova.conf, or else by whether Nova repeats Keystone's figures.
func (t *target) usesUnifiedLimits() bool {
	if t.settings != nil {
		return strings.HasSuffix(t.settings["quota.driver"], "UnifiedLimitsDriver")
	}
	servers, registered := t.UnifiedLimits.Data["servers"]
	return registered && servers.Limit == t.ComputeQuotas.Data["instances"].Limit &&
		t.UnifiedLimits.Data["class:"+vcpu].Limit == t.ComputeQuotas.Data["cores"].Limit
}

func (s *server) claimUnified(claims ledger) {
	claims.add("servers", func(c *model.Claims) { countOne(c, s.Instance) })
	if s.flavor != nil && s.scheduled {
		for class, amount := range newRequest(s.flavor, s.image, s.volumeBacked).totals() {
			claims.add("class:"+class, func(c *model.Claims) { c.Take(s.Instance, amount) })
		}
	}
	old, seen := s.oldFlavor()
	if old == nil || s.old != nil && s.old.HostID == "" {
		return
	}
	// A resize is checked for the whole new flavor, and one server more, while it
	// holds the old. That is certain to count for the first, and may for the rest.
	first := s.resized && s == s.target.servers[slices.IndexFunc(s.target.servers, func(s *server) bool { return s.resized })]
	if first {
		claims.add("servers", func(c *model.Claims) { c.Take(s.Instance, 1) })
		return
	}
	for class, amount := range newRequest(old, nil, !bootsFromImage(s.Before)).totals() {
		claims.add("class:"+class, func(c *model.Claims) {
			s.giveBack(c, old, seen && !s.resized, func(*cloud.Flavor) int64 { return amount })
		})
	}
}

func (t *target) checkUnifiedLimits(claims ledger) {
	keystone := service{name: "Keystone", quotas: t.UnifiedLimits}
	if t.settings == nil && t.UnifiedLimits.Status == cloud.Failed {
		t.readable(t.UnifiedLimits, model.QuotaExceeded, "Keystone's unified limits", instancesOf(t.servers)...)
	}
	if t.settings == nil && t.UnifiedLimits.Status == cloud.Denied && len(t.servers) > 0 {
		t.check.Assume("Keystone's unified limits, which could not be read, are not in use; --nova-conf would tell")
	}
	limits := t.quotasOf(keystone, claims)
	if t.UnifiedLimits.OK() && len(t.planned.byType["openstack_identity_limit_v3"])+len(t.planned.byType["openstack_identity_registered_limit_v3"]) > 0 {
		limits = nil
	}
	for _, name := range sortedKeys(claims) {
		if _, registered := limits[name]; !registered && t.UnifiedLimits.OK() && len(claims[name].Takers()) > 0 {
			t.check.Unchecked(model.QuotaExceeded,
				fmt.Sprintf("the unified limit on %s is not registered yet, which blocks it up to Nova 2024.2 and not after", name),
				"have an operator register it first", claims[name].Takers()...)
		}
	}
	t.judgeQuotas(keystone, limits, claims)
}

func (t *target) memberClaims() map[*group]model.Claims {
	members := map[*group]model.Claims{}
	for _, g := range t.groups {
		claims := members[g]
		for _, s := range t.servers {
			if s.group == g && s.Action.Creates() {
				claims.Take(s.Instance, 1)
			}
			if slices.Contains(g.Members, s.Before.Get("id").Text()) {
				claims.Free(s.Instance, 1)
			}
		}
		members[g] = claims
	}
	return members
}

// ownMembers counts those of the applying user, as Nova does.
func (t *target) ownMembers(g *group) (count int64) {
	for _, id := range g.Members {
		if member := t.serversByID[id]; member == nil || member.UserID == "" || member.UserID == t.UserID {
			count++
		}
	}
	return count
}
