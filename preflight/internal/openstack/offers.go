package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model/fit"
)

type stockKey struct {
	provider *cloud.Provider
	class    string
}

// stock returns the index of a provider's inventory, making it on first use.
func (sc *scheduler) stock(provider *cloud.Provider, class string) int {
	index, made := sc.stocks[stockKey{provider, class}]
	if !made {
		inventory := sc.inventory(provider, class)
		index = sc.AddStock(class, inventory.Capacity, inventory.Capacity-inventory.Used)
		sc.stocks[stockKey{provider, class}] = index
	}
	return index
}

func (sc *scheduler) inventory(provider *cloud.Provider, class string) cloud.Inventory {
	inventory := provider.Inventories[class]
	if sc.read.FromStatistics {
		inventory.Capacity = int64(float64(inventory.Total) * sc.assumedRatio(class))
	}
	return inventory
}

// assumedRatio stands in for Placement's. Nova's defaults were higher up to Zed.
func (sc *scheduler) assumedRatio(class string) float64 {
	name := map[string]string{vcpu: "cpu", memory: "ram", disk: "disk"}[class] + "_allocation_ratio"
	byDefault := map[string]float64{vcpu: 4}[class]
	if sc.hopeful {
		byDefault = map[string]float64{vcpu: 16, memory: 1.5}[class]
	}
	return cmp.Or(sc.settings.number("DEFAULT."+name, 0), sc.settings.number("DEFAULT.initial_"+name, 0), byDefault, 1)
}

// unitRefusal says why an inventory could never grant the amount at once.
func unitRefusal(inventory cloud.Inventory, class string, amount int64) string {
	// Where the units were not read, the physical total is libvirt's max_unit.
	switch most := cmp.Or(inventory.MaxUnit, inventory.Total); {
	case most > 0 && amount > most:
		return fmt.Sprintf("too small (max_unit of %s is %d)", class, most)
	case amount < inventory.MinUnit || inventory.StepSize > 1 && amount%inventory.StepSize != 0 || slices.Contains(inventory.Refuses, amount):
		return fmt.Sprintf("unable to grant %d %s in one piece", amount, class)
	}
	return ""
}

// An ask is one class of one group of a request.
type ask struct {
	*requestGroup
	class    string
	amount   int64
	granular bool
}

// asks lists a request in the order in which shortages are best explained.
func (sc *scheduler) asks(r request) (asks []ask) {
	for _, suffix := range slices.Sorted(maps.Keys(r.groups)) {
		group := r.groups[suffix]
		for _, class := range slices.Sorted(maps.Keys(group.resources)) {
			if !sc.read.FromStatistics || class == vcpu || class == memory || class == disk {
				asks = append(asks, ask{group, class, group.resources[class], suffix != ""})
			}
		}
	}
	slices.SortStableFunc(asks, func(a, b ask) int {
		return slices.Index([]string{vcpu, memory, disk}, a.class) - slices.Index([]string{vcpu, memory, disk}, b.class)
	})
	return asks
}

// offer is Placement's answer for one host: the stocks that could serve each class.
func (sc *scheduler) offer(h *host, r request, asks []ask) fit.Offer {
	offer := fit.Offer{Needs: make([]fit.Need, 0, len(asks))}
	var suppliers []*cloud.Provider
	for _, a := range asks {
		if a.class == pcpu && r.pinned && !h.stocks(pcpu) && !sc.settings.flag("workarounds.disable_fallback_pcpu_query", false) {
			a.class = vcpu
		}
		need, refusal := fit.Need{Amount: a.amount}, "without "+a.class
		for _, provider := range h.providers {
			inventory, has := provider.Inventories[a.class]
			if !has {
				continue
			}
			if refusal = cmp.Or(sc.traitRefusal(provider, a), unitRefusal(inventory, a.class, a.amount)); refusal == "" {
				need.From, suppliers = append(need.From, sc.stock(provider, a.class)), append(suppliers, provider)
			}
		}
		if len(need.From) == 0 {
			return fit.Offer{Refusal: refusal}
		}
		// Groups that could draw on the same stock are taken to draw on it together.
		at := slices.IndexFunc(offer.Needs, func(n fit.Need) bool { return slices.Contains(n.From, need.From[0]) })
		if at < 0 {
			offer.Needs = append(offer.Needs, need)
		} else if len(need.From) == 1 && len(offer.Needs[at].From) == 1 {
			offer.Needs[at].Amount += need.Amount
		} else {
			sc.overlaps = true
		}
	}
	for _, trait := range r.group("").required {
		if !sc.read.FromStatistics && !slices.ContainsFunc(suppliers, func(p *cloud.Provider) bool { return slices.Contains(p.Traits, trait) }) {
			return fit.Offer{Refusal: "without trait " + trait}
		}
	}
	return offer
}

func (h *host) stocks(class string) bool {
	return slices.ContainsFunc(h.providers, func(p *cloud.Provider) bool { _, has := p.Inventories[class]; return has })
}

func (sc *scheduler) traitRefusal(provider *cloud.Provider, a ask) string {
	for _, trait := range a.forbidden {
		if slices.Contains(provider.Traits, trait) {
			return "with forbidden trait " + trait
		}
	}
	for _, trait := range a.required {
		if a.granular && !sc.read.FromStatistics && !slices.Contains(provider.Traits, trait) {
			return "without trait " + trait
		}
	}
	return ""
}

// holdings returns what a server that exists holds on a host, by stock.
func (sc *scheduler) holdings(h *host, flavor *cloud.Flavor, volumeBacked bool) map[int]int64 {
	held := map[int]int64{}
	r := newRequest(flavor, nil, volumeBacked)
	for class, amount := range r.totals() {
		if class == pcpu && r.pinned && !h.stocks(pcpu) {
			class = vcpu
		}
		// Which of several providers it is, only its allocations would show.
		at := slices.IndexFunc(h.providers, func(p *cloud.Provider) bool { return p.Inventories[class].Used >= amount })
		if at >= 0 {
			held[sc.stock(h.providers[at], class)] += amount
		}
	}
	return held
}

func label(flavor *cloud.Flavor, r request) string {
	var parts []string
	totals := r.totals()
	for _, class := range slices.Sorted(maps.Keys(totals)) {
		switch amount := totals[class]; class {
		case vcpu, pcpu:
			parts = slices.Insert(parts, 0, fmt.Sprintf("%d %s", amount, class))
		case memory:
			parts = slices.Insert(parts, 0, amountOf(amount, class))
		case disk:
			parts = append(parts, amountOf(amount, class)+" disk")
		default:
			parts = append(parts, fmt.Sprintf("%d %s", amount, class))
		}
	}
	return fmt.Sprintf("%s (%s)", flavor.Name, strings.Join(parts, ", "))
}
