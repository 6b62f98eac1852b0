package nova

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
)

// An Inventory is a copy of a region's hosts on which servers can be booked, to bring
// old figures up to date. Hosts are named by their index.
type Inventory struct {
	Hosts  cloud.Hosts
	joined []*host
}

// NewInventory leaves its argument as it is.
func NewInventory(hosts cloud.Hosts) *Inventory {
	hosts.Hosts = slices.Clone(hosts.Hosts)
	hosts.Sharing = slices.Clone(hosts.Sharing)
	for i := range hosts.Hosts {
		hosts.Hosts[i].Providers = slices.Clone(hosts.Hosts[i].Providers)
	}
	return &Inventory{Hosts: hosts, joined: newHosts(hosts)}
}

// Occupy charges each class to the host's provider that has most of it free.
func (i *Inventory) Occupy(index int, resources map[string]int64, servers int) {
	h := i.joined[index]
	h.Servers += servers
	for class, amount := range resources {
		class = h.classFor(class)
		providers := h.providersOf(class)
		if len(providers) == 0 {
			continue
		}
		free := func(p *cloud.Provider) int64 { return p.Inventories[class].Capacity - p.Inventories[class].Used }
		roomiest := slices.MaxFunc(providers, func(a, b *cloud.Provider) int { return cmp.Compare(free(a), free(b)) })
		charge(roomiest, class, amount)
	}
}

// Vacate gives back what one server held.
func (i *Inventory) Vacate(index int, resources map[string]int64) {
	h := i.joined[index]
	h.Servers = max(h.Servers-1, 0)
	for class, amount := range resources {
		class = h.classFor(class)
		provider := h.holderOf(class, amount)
		if provider != nil {
			charge(provider, class, -amount)
		}
	}
}

// charge leaves the original's map as it is.
func charge(provider *cloud.Provider, class string, amount int64) {
	inventory := provider.Inventories[class]
	inventory.Used += amount
	provider.Inventories = maps.Clone(provider.Inventories)
	provider.Inventories[class] = inventory
}
