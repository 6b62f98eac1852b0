package kube

import (
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// The reasons that depend on where other pods are.
const (
	noCompanion = "not matching the pod's affinity"
	repelled    = "ruled out by pod anti-affinity"
	skewed      = "not matching the pod's topology spread"
	noTopology  = "lacking the label that the pod spreads over"
)

// domain returns a node's value of a topology key. Where that is not known yet,
// the node is a domain by itself if hopeful, and else adds none.
func (sc *scheduler) domain(n *node, key string, apart bool) (value string, has bool) {
	if value, has = n.Labels[key]; has || !apart || !n.mayHave(key, true) {
		return value, has
	}
	if sc.hopeful {
		return n.Name, true
	}
	return sc.bins[0].Labels[key], true
}

// waived reports whether a rule that draws pods together, or spreads them, is
// taken as met, because it hangs on labels that are not known yet.
func (sc *scheduler) waived(key string) bool {
	return slices.ContainsFunc(sc.bins, func(n *node) bool { return n.mayHave(key, sc.hopeful) })
}

// A tally counts certain pods in each domain of one key.
type tally struct {
	key   string
	picks func(*corev1.Pod) bool
	// domains is by bin, and is -1 for a bin that does not count.
	domains []int
	// start is by domain. shapes says which shapes are picked.
	start  []int
	shapes []bool
}

// addTally returns the index of a tally over the nodes that are eligible. Apart
// marks one for anti-affinity.
func (sc *scheduler) addTally(key string, apart bool, picks func(*corev1.Pod) bool, eligible func(*node) bool) int {
	made, numbers := &tally{key: key, picks: picks, domains: make([]int, len(sc.bins))}, map[string]int{}
	for bin, n := range sc.bins {
		value, has := sc.domain(n, key, apart)
		if made.domains[bin] = -1; !has || eligible != nil && !eligible(n) {
			continue
		}
		if _, seen := numbers[value]; !seen {
			numbers[value], made.start = len(numbers), append(made.start, 0)
		}
		made.domains[bin] = numbers[value]
		for _, r := range sc.residents[bin] {
			if picks(r.Pod) {
				made.start[numbers[value]]++
			}
		}
	}
	for _, s := range sc.shapes {
		made.shapes = append(made.shapes, picks(s.pod))
	}
	sc.tallies = append(sc.tallies, made)
	return len(sc.tallies) - 1
}

// neighbourRules are one workload's, as indexes of tallies.
type neighbourRules struct {
	near, apart []int
	// leads means that its pod matches its own affinity, so the first may go anywhere.
	leads   bool
	spreads []spread
}

type spread struct{ tally, maxSkew, minDomains, self int }

// seats makes a stock of the anti-affinity of a workload to itself. The tallies
// enforce it too, but only a stock lets the engine count the room.
func (sc *scheduler) seats(w *workload, bin int) (needs []fit.Need) {
	if sc.ownTerms[w] == nil {
		sc.ownTerms[w] = slices.DeleteFunc(append([]term{}, sc.compile(w.pod, antiAffinityTerms(w.pod))...),
			func(t term) bool { return !t.matches(w.pod) || w.pod.Spec.NodeName != "" })
	}
	for i, t := range sc.ownTerms[w] {
		value, has := sc.domain(sc.bins[bin], t.key, true)
		if !has {
			continue
		}
		stock := sc.stock(stockKey{everywhere, model.Cap + repelled, seat{w, i, value}}, func() (_, used int64) {
			for other, n := range sc.bins {
				if theirs, has := sc.domain(n, t.key, true); has && theirs == value {
					used += int64(len(slices.DeleteFunc(slices.Clone(sc.residents[other]), func(r *resident) bool { return !t.matches(r.Pod) })))
				}
			}
			return 1, used
		})
		needs = append(needs, fit.Need{Amount: 1, From: []int{stock}})
	}
	return needs
}

type seat struct {
	*workload
	term   int
	domain string
}

func (sc *scheduler) addNeighbourRules() {
	repelling := map[*corev1.Pod][]term{}
	add := func(pod *corev1.Pod) {
		if written := antiAffinityTerms(pod); len(written) > 0 && repelling[pod] == nil {
			repelling[pod] = sc.compile(pod, written)
		}
	}
	for _, r := range slices.Concat(sc.residents...) {
		add(r.Pod)
	}
	for _, s := range sc.shapes {
		add(s.pod)
	}
	for i, s := range sc.shapes {
		if sc.rules[s.workload] == nil {
			sc.rules[s.workload] = sc.rulesFor(s.pod, repelling)
		}
		rules := sc.rules[s.workload]
		sc.Shapes[i].Constrained = len(rules.near)+len(rules.apart)+len(rules.spreads) > 0
	}
}

func (sc *scheduler) rulesFor(pod *corev1.Pod, repelling map[*corev1.Pod][]term) *neighbourRules {
	rules := &neighbourRules{}
	if pod.Spec.NodeName != "" {
		return rules
	}
	near := sc.compile(pod, affinityTerms(pod))
	strangers := len(near) > 0 && sc.mayMakeOtherPods()
	if strangers {
		sc.doubt("the pods that an affinity asks for may be among those that were not judged")
	}
	for _, t := range near {
		if !sc.waived(t.key) && (!strangers || !sc.hopeful) {
			rules.near = append(rules.near, sc.addTally(t.key, false, func(other *corev1.Pod) bool { return matchesAll(near, other) }, nil))
		}
	}
	rules.leads = matchesAll(near, pod)
	// Anti-affinity works both ways.
	keys := map[string]bool{}
	for owner, terms := range repelling {
		for _, t := range terms {
			if owner == pod || t.matches(pod) {
				keys[t.key] = true
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(keys)) {
		repels := func(owner, other *corev1.Pod) bool {
			return slices.ContainsFunc(repelling[owner], func(t term) bool { return t.key == key && t.matches(other) })
		}
		rules.apart = append(rules.apart, sc.addTally(key, true, func(other *corev1.Pod) bool { return repels(pod, other) || repels(other, pod) }, nil))
	}
	rules.spreads = sc.spreadsFor(pod)
	return rules
}

func (sc *scheduler) spreadsFor(pod *corev1.Pod) (spreads []spread) {
	binding := slices.DeleteFunc(slices.Clone(pod.Spec.TopologySpreadConstraints), func(c corev1.TopologySpreadConstraint) bool {
		return c.WhenUnsatisfiable == corev1.ScheduleAnyway || sc.waived(c.TopologyKey)
	})
	for _, c := range binding {
		t := sc.compile(pod, []corev1.PodAffinityTerm{{LabelSelector: c.LabelSelector, MatchLabelKeys: c.MatchLabelKeys}})[0]
		picks := func(other *corev1.Pod) bool {
			return !t.selector.Empty() && t.matches(other) && other.DeletionTimestamp == nil
		}
		eligible := func(n *node) bool {
			for _, each := range binding {
				if _, has := n.Labels[each.TopologyKey]; !has {
					return false
				}
			}
			return (ptr.Deref(c.NodeAffinityPolicy, "") == corev1.NodeInclusionPolicyIgnore || n.selectedBy(pod, sc.hopeful)) &&
				(ptr.Deref(c.NodeTaintsPolicy, "") != corev1.NodeInclusionPolicyHonor || len(n.untolerated(pod)) == 0)
		}
		made := spread{tally: sc.addTally(c.TopologyKey, false, picks, eligible), maxSkew: int(max(c.MaxSkew, 1)), minDomains: int(ptr.Deref(c.MinDomains, 1))}
		if t.matches(pod) {
			made.self = 1
		}
		spreads = append(spreads, made)
	}
	return spreads
}
