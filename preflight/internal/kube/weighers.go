package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// weighers follow the default profile: the least requested node, the pod's
// preferences, and replicas apart from each other.
func (sc *scheduler) weighers() []fit.Weigher {
	ones := slices.Repeat([]float64{1}, len(sc.bins))
	preferences, siblings := make([][]float64, len(sc.shapes)), make([][]int, len(sc.shapes))
	for i, s := range sc.shapes {
		preferences[i], siblings[i] = sc.preferences(s.pod), sc.countSiblings(i)
	}
	cpu, memory := sc.gauges("cpu"), sc.gauges("memory")
	return []fit.Weigher{{Multipliers: ones, Scale: fit.Unscaled, Value: func(state *fit.State, shape, bin int) float64 {
		share := func(stock int) float64 {
			return float64(state.Free[stock]) / float64(max(sc.Stocks[stock].Capacity, 1))
		}
		const spreading = 2
		beside := float64(mostSiblings - state.Free[siblings[shape][bin]])
		return (share(cpu[bin])+share(memory[bin]))/2 + preferences[shape][bin] + spreading/(1+beside/2)
	}}}
}

// gauges returns each bin's stock of a resource, whether any pod asks for it or not.
func (sc *scheduler) gauges(class string) []int {
	stocks := make([]int, len(sc.bins))
	for bin := range stocks {
		stocks[bin] = sc.resourceStock(bin, class, nil)
	}
	return stocks
}

const mostSiblings = 1 << 20

// countSiblings adds, for each bin, a stock that never runs out and only counts
// the workload's pods there.
func (sc *scheduler) countSiblings(shape int) []int {
	w, stocks := sc.shapes[shape].workload, make([]int, len(sc.bins))
	for bin := range stocks {
		stocks[bin] = sc.stock(stockKey{bin, model.Cap + "siblings", w}, func() (_, used int64) {
			for _, r := range sc.residents[bin] {
				if !w.rolls && ownerOf(r.Pod) == w.id() {
					used++
				}
			}
			return mostSiblings, used
		})
		if offer := &sc.Shapes[shape].Offers[bin]; offer.Refusal == "" {
			offer.Needs = append(offer.Needs, fit.Need{Amount: 1, From: stocks[bin : bin+1]})
		}
	}
	return stocks
}

func (sc *scheduler) preferences(pod *corev1.Pod) []float64 {
	const forAffinity, againstTaint, againstSpare = 2, 3, 100
	scores := make([]float64, len(sc.bins))
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil {
		for _, preferred := range a.NodeAffinity.PreferredDuringSchedulingIgnoredDuringExecution {
			selector := &corev1.NodeSelector{NodeSelectorTerms: []corev1.NodeSelectorTerm{preferred.Preference}}
			for bin, n := range sc.bins {
				if n.matches(selector, false) {
					scores[bin] += float64(preferred.Weight)
				}
			}
		}
	}
	highest := slices.Max(append([]float64{1}, scores...))
	for bin, n := range sc.bins {
		scores[bin] *= forAffinity / highest
		if _, shuns := scheduling.FindMatchingUntoleratedTaint(n.Spec.Taints, pod.Spec.Tolerations, nil); shuns {
			scores[bin] -= againstTaint
		}
		if n.spare {
			scores[bin] -= againstSpare
		}
	}
	return scores
}
