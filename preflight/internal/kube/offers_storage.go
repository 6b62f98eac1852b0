package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// addStorage adds what the shape's claims ask of a node. Roomy means that
// nothing else keeps the pod from it.
func (sc *scheduler) addStorage(s *shape, bin int, offer *fit.Offer, roomy bool) {
	n, slots, dealt := sc.bins[bin], amounts{}, map[*volume]bool{}
	refuse := func(reason, rule, why string) {
		if *offer = (fit.Offer{Refusal: reason}); roomy && s.blame[rule] == "" {
			s.blame[rule] = why
		}
	}
	for i, c := range s.claims {
		v := c.volume
		if v != nil && !v.reaches(n, sc.hopeful) {
			refuse(outOfReach, model.VolumeZoneMismatch, fmt.Sprintf("The volume %s %s. %s would take the pod, but is in %s.",
				v.Name, v.whereabouts(), n.Name, cmp.Or(zoneIn(n.Labels), "another place")))
			return
		}
		if len(c.candidates) > 0 {
			choice := sc.choiceFor(c, s.claims[i+1:], n, dealt)
			if len(choice) == 0 {
				refuse(noVolume, model.ClaimUnbound, fmt.Sprintf("%s would take the pod, but no volume for the claim %s is in its reach: %s %s.",
					n.Name, c.Name, c.candidates[0].Name, cmp.Or(c.candidates[0].whereabouts(), "is needed for another claim")))
				return
			}
			if v = choice[0]; c.pods == 1 {
				need := fit.Need{Amount: 1}
				for _, candidate := range choice {
					need.From = append(need.From, sc.one(stockKey{everywhere, freeVolume, candidate}, 0).From...)
				}
				offer.Needs = append(offer.Needs, need)
			}
		}
		if v == nil {
			continue
		}
		if slices.Contains(c.Spec.AccessModes, corev1.ReadWriteOncePod) && (c.pods > 1 || !v.provisioned) && !dealt[v] {
			offer.Needs = append(offer.Needs, sc.one(stockKey{everywhere, onlyOnePod, c}, int64(len(sc.holdersOf(v)))))
		}
		if v.attaches && !sc.holds(bin, v) && (c.pods == 1 || sc.sharesSlot(bin, v)) {
			slots[v.driver]++
		}
	}
	for _, driver := range slices.Sorted(maps.Keys(slots)) {
		if stock, limited := sc.slots(bin, driver); limited {
			offer.Needs = append(offer.Needs, fit.Need{Amount: slots[driver], From: []int{stock}})
		}
	}
}

// choiceFor returns the volumes on a node among which a claim may choose. Needs
// must not overlap, so those that later claims of the pod want too are dealt out.
func (sc *scheduler) choiceFor(c *claim, later []*claim, n *node, dealt map[*volume]bool) (choice []*volume) {
	turn := 0
	for _, v := range c.candidates {
		if dealt[v] || !v.reaches(n, sc.hopeful) {
			continue
		}
		rivals := 1
		for _, other := range later {
			if slices.Contains(other.candidates, v) {
				rivals++
			}
		}
		if rivals == 1 || turn%rivals == 0 {
			choice, dealt[v] = append(choice, v), true
		}
		if rivals > 1 {
			turn++
		}
	}
	return choice
}

// sharesSlot reports whether to count a slot for each pod of a shared volume.
// Pods on one node need only one between them.
func (sc *scheduler) sharesSlot(bin int, v *volume) bool {
	stock, limited := sc.slots(bin, v.driver)
	if !limited || sc.Stocks[stock].Free <= 0 {
		return true
	}
	sc.doubt("pods that share a volume on one node need only one attachment")
	return !sc.hopeful
}

func (sc *scheduler) holds(bin int, v *volume) bool {
	return slices.ContainsFunc(sc.residents[bin], func(r *resident) bool { return slices.Contains(r.volumes, v) })
}

func (sc *scheduler) holdersOf(v *volume) []*resident {
	if sc.holders == nil {
		sc.holders = map[*volume][]*resident{}
		for _, r := range slices.Concat(sc.residents...) {
			for _, held := range r.volumes {
				sc.holders[held] = append(sc.holders[held], r)
			}
		}
	}
	return sc.holders[v]
}

func (sc *scheduler) slots(bin int, driver string) (stock int, limited bool) {
	if sc.drivers == nil {
		sc.drivers = map[string]*storagev1.CSINode{}
		for _, drivers := range live[*storagev1.CSINode](sc.target, "csinodes") {
			sc.drivers[drivers.Name] = drivers
		}
	}
	on := driverOn(cmp.Or(sc.drivers[sc.bins[bin].like], &storagev1.CSINode{}), driver)
	if on == nil || on.Allocatable == nil || on.Allocatable.Count == nil {
		return 0, false
	}
	return sc.stock(stockKey{bin: bin, class: slotsOf + driver}, func() (_, _ int64) {
		attached := map[*volume]bool{}
		for _, r := range sc.residents[bin] {
			for _, v := range r.volumes {
				if v.driver == driver {
					attached[v] = true
				}
			}
		}
		return int64(*on.Allocatable.Count), int64(len(attached))
	}), true
}
