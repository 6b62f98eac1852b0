package capacity

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/openstack/cinder"
	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/openstack/project"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// ifOffered reads a fact. It is no gap that the cloud lacks the service.
func ifOffered[T any](fact rule.Fact[T], r rule.Reader) (value T) {
	if project.Offers(fact) {
		value, _ = fact.Get(r)
	}
	return value
}

func (s *surveyor) poolUsage() (pools []report.Usage) {
	for _, pool := range ifOffered(s.Pools(), s.Under(rule.NoValidBackend)) {
		capacity, free := cinder.Room(pool, nil)
		use := report.Usage{Name: pool.Name, Unit: "GiB", Capacity: capacity, Used: capacity - free}
		if pool.Unbounded {
			use.Capacity = -1
			use.Used = int64(pool.ProvisionedGB)
		}
		if pool.Disabled {
			use.State = "disabled"
		}
		pools = append(pools, use)
	}
	return pools
}

func (s *surveyor) addressUsage() (usage []report.Usage) {
	subnets := ifOffered(s.AddressUse(), s.Under(rule.AddressExhausted))
	for _, network := range ifOffered(s.Networks(), s.Under(rule.AddressExhausted)) {
		use := report.Usage{Name: cmp.Or(network.Name, network.ID)}
		for _, subnet := range subnets {
			if subnet.NetworkID == network.ID && demand.IsIPv4(subnet.CIDR) {
				use.Capacity += subnet.Total
				use.Used += subnet.Used
			}
		}
		if use.Capacity > 0 {
			usage = append(usage, use)
		}
	}
	slices.SortStableFunc(usage, func(a, b report.Usage) int { return strings.Compare(a.Name, b.Name) })
	return usage
}

// These are caps on one object, or have a use that their service does not report.
var uncounted = []string{"key_pairs", "server_group_members", "per_volume_gigabytes"}

func (s *surveyor) quotaUsage() (usage []report.Usage) {
	r := s.Under(rule.QuotaExceeded)
	for _, service := range []project.Service{s.ServerQuotaService(r), project.Cinder, project.Neutron} {
		quotas := ifOffered(s.Quotas(service), r)
		for _, name := range slices.Sorted(maps.Keys(quotas)) {
			if !slices.Contains(uncounted, name) {
				quota := quotas[name]
				usage = append(usage, report.Usage{Name: name, Unit: project.QuotaUnit(name), Capacity: quota.Limit, Used: quota.Used})
			}
		}
	}
	return usage
}
