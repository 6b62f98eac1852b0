package openstack

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model/fit"
)

// weighers are Nova's, as far as their inputs can be seen.
func (sc *scheduler) weighers() []fit.Weigher {
	placed := func(state *fit.State, _, bin int) float64 { return float64(state.Placed[bin]) }
	all := []struct {
		class, option string
		byDefault     float64
		weigher       fit.Weigher
	}{
		{"RAMWeigher", "ram", 1, fit.Weigher{Value: sc.freeOf(memory)}},
		{"CPUWeigher", "cpu", 1, fit.Weigher{Value: sc.freeOf(vcpu)}},
		{"DiskWeigher", "disk", 1, fit.Weigher{Value: sc.freeOf(disk)}},
		// How many of the servers placed are still building depends on timing.
		{"IoOpsWeigher", "io_ops", -1, fit.Weigher{Value: placed, Erratic: true}},
		{"NumInstancesWeigher", "num_instances", 0, fit.Weigher{Scale: fit.FromLowest, Value: func(state *fit.State, shape, bin int) float64 {
			return float64(sc.hosts[bin].Servers) + placed(state, shape, bin)
		}}},
		{"ServerGroupSoftAffinityWeigher", "soft_affinity", 1, fit.Weigher{Scale: fit.FromLowest, Value: sc.membersOf(softAffinity, 1)}},
		{"ServerGroupSoftAntiAffinityWeigher", "soft_anti_affinity", 1, fit.Weigher{Scale: fit.FromLowest, Value: sc.membersOf(softAntiAffinity, -1)}},
	}
	enabled := sc.settings.list("filter_scheduler.weight_classes")
	var weighers []fit.Weigher
	for _, w := range all {
		listed := func(name string) bool {
			return strings.HasSuffix(name, "."+w.class) || strings.HasSuffix(name, ".all_weighers")
		}
		if w.weigher.Value == nil || len(enabled) > 0 && !slices.ContainsFunc(enabled, listed) {
			continue
		}
		key := w.option + "_weight_multiplier"
		byDefault := sc.settings.number("filter_scheduler."+key, w.byDefault)
		for _, h := range sc.hosts {
			w.weigher.Multipliers = append(w.weigher.Multipliers, h.lowest(key, byDefault))
		}
		if slices.ContainsFunc(w.weigher.Multipliers, func(m float64) bool { return m != 0 }) {
			weighers = append(weighers, w.weigher)
		}
	}
	return weighers
}

// lowest returns the smallest value that the host's aggregates give a setting.
func (h *host) lowest(key string, byDefault float64) float64 {
	lowest, found := byDefault, false
	for _, text := range h.metadata[key] {
		if value, err := strconv.ParseFloat(text, 64); err == nil && (!found || value < lowest) {
			lowest, found = value, true
		}
	}
	return lowest
}

// freeOf weighs what a host has free. Only the CPU weigher counts overcommit.
func (sc *scheduler) freeOf(class string) func(*fit.State, int, int) float64 {
	stocks, offsets := make([]int, len(sc.hosts)), make([]int64, len(sc.hosts))
	for bin, h := range sc.hosts {
		stocks[bin] = -1
		for _, provider := range h.providers {
			if _, has := provider.Inventories[class]; has && stocks[bin] < 0 {
				inventory := sc.inventory(provider, class)
				if stocks[bin] = sc.stock(provider, class); class != vcpu && inventory.Total > 0 {
					offsets[bin] = min(inventory.Total-inventory.Reserved-inventory.Capacity, 0)
				}
			}
		}
	}
	return func(state *fit.State, _, bin int) float64 {
		if stocks[bin] < 0 {
			return 0
		}
		return float64(state.Free[stocks[bin]] + offsets[bin])
	}
}

// membersOf weighs a soft group's members on a host. It is nil with no such group.
func (sc *scheduler) membersOf(policy string, sign float64) func(*fit.State, int, int) float64 {
	stocksOfShape := make([][]int, len(sc.Shapes))
	var used bool
	for shape, g := range sc.affinities.groupOfShape {
		if g != nil && g.Policy == policy {
			stocksOfShape[shape], used = sc.seats[g], true
		}
	}
	if !used {
		return nil
	}
	return func(state *fit.State, shape, bin int) float64 {
		if stocksOfShape[shape] == nil {
			return 0
		}
		return sign * float64(endlessSeats-state.Free[stocksOfShape[shape][bin]])
	}
}
