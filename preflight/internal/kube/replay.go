package kube

import (
	"math"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model/fit"
)

// A replay is the fit.Constraint of one order.
type replay struct {
	*scheduler
	// counts is by tally and domain. totals and lowest are by tally, and lowest
	// is -1 once it is out of date.
	counts         [][]int
	totals, lowest []int
	sightings
}

func (sc *scheduler) newReplay() fit.Constraint {
	r := &replay{scheduler: sc, sightings: sc.newSightings()}
	for _, t := range sc.tallies {
		total := 0
		for _, count := range t.start {
			total += count
		}
		r.counts, r.totals, r.lowest = append(r.counts, slices.Clone(t.start)), append(r.totals, total), append(r.lowest, -1)
	}
	return r
}

func (r *replay) count(tally, bin int) (count int, counted bool) {
	if domain := r.tallies[tally].domains[bin]; domain >= 0 {
		return r.counts[tally][domain], true
	}
	return 0, false
}

// Refusal implements fit.Constraint.
func (r *replay) Refusal(shape, bin int) string {
	rules := r.rules[r.shapes[shape].workload]
	for _, s := range rules.spreads {
		count, counted := r.count(s.tally, bin)
		if !counted {
			return noTopology
		}
		if r.lowest[s.tally] < 0 {
			r.lowest[s.tally] = math.MaxInt32
			for _, other := range r.counts[s.tally] {
				r.lowest[s.tally] = min(r.lowest[s.tally], other)
			}
		}
		lowest := r.lowest[s.tally]
		if len(r.counts[s.tally]) < s.minDomains {
			lowest = 0
		}
		if count+s.self-lowest > s.maxSkew {
			return skewed
		}
	}
	for _, tally := range rules.near {
		if count, counted := r.count(tally, bin); !counted || count == 0 && (r.totals[tally] > 0 || !rules.leads) {
			return noCompanion
		}
	}
	for _, tally := range rules.apart {
		if count, _ := r.count(tally, bin); count > 0 {
			return repelled
		}
	}
	return r.pinned(r.shapes[shape], bin)
}

func (r *replay) change(tally, bin, by int) {
	if domain := r.tallies[tally].domains[bin]; domain >= 0 {
		r.counts[tally][domain] += by
		r.totals[tally], r.lowest[tally] = r.totals[tally]+by, -1
	}
}

// Placed implements fit.Constraint.
func (r *replay) Placed(shape, bin int) {
	r.observe(shape, bin)
	for i, t := range r.tallies {
		if t.shapes[shape] {
			r.change(i, bin, 1)
		}
	}
}

// Released implements fit.Constraint.
func (r *replay) Released(release int) {
	old := r.released[release]
	r.detach(old)
	for i, t := range r.tallies {
		if t.picks(old.Pod) {
			r.change(i, old.bin, -1)
		}
	}
}
