package openstack

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// usage counts a sharing provider in the totals once, and with no host.
func (sc *scheduler) usage() (hosts []report.HostUsage, totals []report.Usage) {
	hosts = []report.HostUsage{}
	for _, h := range sc.hosts {
		use := report.HostUsage{Name: h.Name, Zone: h.zone(sc.settings)}
		if h.Down {
			use.State = "down"
		} else if h.Disabled {
			use.State = "disabled"
		}
		for i := range h.Providers {
			if use.Resources = sc.addUsage(use.Resources, &h.Providers[i]); use.State == "" {
				totals = sc.addUsage(totals, &h.Providers[i])
			}
		}
		hosts = append(hosts, use)
	}
	for i := range sc.read.Sharing {
		totals = sc.addUsage(totals, &sc.read.Sharing[i].Provider)
	}
	return hosts, totals
}

func (sc *scheduler) addUsage(sums []report.Usage, provider *cloud.Provider) []report.Usage {
	for class := range provider.Inventories {
		at := slices.IndexFunc(sums, func(u report.Usage) bool { return u.Name == class })
		if at < 0 {
			at, sums = len(sums), append(sums, report.Usage{Name: class, Unit: classUnits[class]})
		}
		inventory := sc.inventory(provider, class)
		sums[at].Capacity += inventory.Capacity
		// What one provider is overbooked by takes no room from another.
		sums[at].Used += min(inventory.Used, inventory.Capacity)
	}
	usual := []string{disk, memory, vcpu}
	slices.SortFunc(sums, func(a, b report.Usage) int {
		return cmp.Or(slices.Index(usual, b.Name)-slices.Index(usual, a.Name), strings.Compare(a.Name, b.Name))
	})
	return sums
}

func (t *target) poolUsage() (pools []report.Usage) {
	if t.Pools.Status != cloud.Absent {
		t.operatorReadable(t.Pools, model.NoValidBackend, "storage pools")
	}
	for _, pool := range t.Pools.Data {
		capacity, free := poolRoom(pool, true)
		use := report.Usage{Name: pool.Name, Unit: "GiB", Capacity: capacity, Used: capacity - free}
		if pool.Unbounded {
			use.Capacity, use.Used = -1, int64(pool.ProvisionedGB)
		}
		if pool.Disabled {
			use.State = "disabled"
		}
		pools = append(pools, use)
	}
	return pools
}

func (t *target) addressUsage() (networks []report.Usage) {
	if t.Addresses.Status != cloud.Absent {
		t.operatorReadable(t.Addresses, model.AddressExhausted, "address use")
	}
	for _, n := range t.Networks.Data {
		use := report.Usage{Name: cmp.Or(n.Name, n.ID)}
		for _, subnet := range t.Addresses.Data {
			if subnet.NetworkID == n.ID && isIPv4(subnet.CIDR) {
				use.Capacity, use.Used = use.Capacity+subnet.Total, use.Used+subnet.Used
			}
		}
		if use.Capacity > 0 {
			networks = append(networks, use)
		}
	}
	slices.SortStableFunc(networks, func(a, b report.Usage) int { return strings.Compare(a.Name, b.Name) })
	return networks
}

// These are caps on one object, or have a use that their service does not report.
var uncounted = []string{"key_pairs", "server_group_members", "per_volume_gigabytes"}

func (t *target) quotaUsage() (quotas []report.Usage) {
	compute := service{name: "Nova", quotas: t.ComputeQuotas}
	if t.usesUnifiedLimits() {
		compute = service{name: "Keystone", quotas: t.UnifiedLimits}
	}
	for _, s := range []service{compute, {name: "Cinder", quotas: t.VolumeQuotas}, {name: "Neutron", quotas: t.NetworkQuotas}} {
		if s.quotas.Status != cloud.Absent {
			t.readable(s.quotas, model.QuotaExceeded, s.name+"'s quotas")
		}
		for _, name := range sortedKeys(s.quotas.Data) {
			if quota := s.quotas.Data[name]; !slices.Contains(uncounted, name) {
				quotas = append(quotas, report.Usage{Name: name, Unit: quotaUnit(name), Capacity: quota.Limit, Used: quota.Used})
			}
		}
	}
	return quotas
}
