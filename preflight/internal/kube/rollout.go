package kube

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// keptInRollout returns how many pods a Deployment's rolling update must keep
// running, or 0 if there is no such update.
func (w *workload) keptInRollout() int {
	deployment, is := w.typed.(*appsv1.Deployment)
	if !is || !w.rolls || deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType ||
		!slices.ContainsFunc(w.pods, func(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }) {
		return 0
	}
	bounds := ptr.Deref(deployment.Spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	scaled := func(bound *intstr.IntOrString, roundUp bool) int {
		// One that is not valid counts as 0, and the API server refuses it anyway.
		pods, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(bound, ptr.To(intstr.FromString("25%"))), w.replicas, roundUp)
		return max(pods, 0)
	}
	unavailable := scaled(bounds.MaxUnavailable, false)
	if scaled(bounds.MaxSurge, true) == 0 {
		unavailable = max(unavailable, 1)
	}
	return max(w.replicas-unavailable, 0)
}

// surges reports whether a DaemonSet starts each new pod beside the old one.
func (w *workload) surges() bool {
	set, is := w.typed.(*appsv1.DaemonSet)
	if !is || !w.rolls || set.Spec.UpdateStrategy.RollingUpdate == nil || set.Spec.UpdateStrategy.RollingUpdate.MaxSurge == nil {
		return false
	}
	return strings.TrimSuffix(set.Spec.UpdateStrategy.RollingUpdate.MaxSurge.String(), "%") != "0"
}

// keepsPlace reports whether an old pod stays, or makes way for one just like it.
func (sc *scheduler) keepsPlace(w *workload, old *corev1.Pod) bool {
	bin, placed := sc.binOf[old.Spec.NodeName]
	if set, is := w.typed.(*appsv1.StatefulSet); is && set.Spec.UpdateStrategy.RollingUpdate != nil &&
		w.ordinalOf(old) < int(ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate.Partition, 0)) {
		return placed
	}
	if !placed || !w.rolls {
		return placed
	}
	was, is := templateOf(w.existing).Spec, templateOf(w.typed).Spec
	held, wanted := holdingsOf(old), holdingsOf(w.pod)
	return sc.bins[bin].refusal(w.pod, false) == "" && maps.Equal(held, wanted) &&
		equality.Semantic.DeepEqual(placement(was), placement(is))
}

// placement is what, beside its requests and its node, decides whether a pod can run.
func placement(spec corev1.PodSpec) (decisive corev1.PodSpec) {
	decisive.Affinity, decisive.TopologySpreadConstraints = spec.Affinity, spec.TopologySpreadConstraints
	for _, v := range spec.Volumes {
		if v.HostPath != nil {
			decisive.Volumes = append(decisive.Volumes, corev1.Volume{Name: v.HostPath.Path})
		} else if needsStorage(v) {
			decisive.Volumes = append(decisive.Volumes, v)
		}
	}
	return decisive
}

// demandOf returns the pods that a workload lacks, and marks the old ones that go.
func (sc *scheduler) demandOf(w *workload, gone map[*corev1.Pod]bool) demand {
	d, filled := demand{workload: w}, map[int]bool{}
	for _, old := range mostCrowdedLast(w.pods) {
		replica, limit := len(filled), w.replicas
		switch w.kind {
		case "StatefulSet":
			replica = w.ordinalOf(old)
		case "DaemonSet":
			replica, limit = sc.binOf[old.Spec.NodeName], len(sc.bins)
		}
		switch {
		case w.surges():
		case replica < limit && sc.keepsPlace(w, old):
			filled[replica] = true
		default:
			gone[old] = true
		}
	}
	if w.kind == "DaemonSet" {
		for bin, n := range sc.bins {
			if !filled[bin] && !n.spare && n.refusal(w.pod, false) == "" && bound(w.mountsOf(0)) {
				d.replicas = append(d.replicas, bin)
			}
		}
		return d
	}
	for replica := range w.replicas {
		if !filled[replica] && bound(w.mountsOf(replica)) {
			d.replicas = append(d.replicas, replica)
		}
	}
	return d
}

// bound reports whether a pod gets as far as the scheduler with these claims.
func bound(claims []*claim) bool {
	return !slices.ContainsFunc(claims, func(c *claim) bool { return c.unbound != "" })
}

// mostCrowdedLast sorts pods so that those which a ReplicaSet ends first come last.
func mostCrowdedLast(pods []*corev1.Pod) []*corev1.Pod {
	ranks, onNode := map[*corev1.Pod]int{}, map[string]int{}
	for _, pod := range pods {
		onNode[pod.Spec.NodeName]++
		if ranks[pod] = onNode[pod.Spec.NodeName]; pod.Status.Phase != corev1.PodRunning {
			ranks[pod] += len(pods)
		}
	}
	return slices.SortedStableFunc(slices.Values(pods), func(a, b *corev1.Pod) int { return ranks[a] - ranks[b] })
}

// addEndState asks whether all fits once the old pods have gone.
func (sc *scheduler) addEndState(workloads []*workload) {
	gone := map[*corev1.Pod]bool{}
	var demands []demand
	for _, w := range workloads {
		if d := sc.demandOf(w, gone); len(d.replicas) > 0 {
			demands = append(demands, d)
		}
	}
	sc.settle(gone, demands)
	sc.addDemands(demands)
}

// addRollout asks whether a rolling update gets from the old pods to the new. It
// ends as many old pods as it may before each new one, since a new pod that is
// started sooner just waits until then.
func (sc *scheduler) addRollout(w *workload, all []*workload) {
	gone := map[*corev1.Pod]bool{}
	for _, other := range all {
		freed := map[*corev1.Pod]bool{}
		if other == w || len(other.pods) == 0 {
			continue
		}
		if d := sc.demandOf(other, freed); len(d.replicas) == 0 {
			maps.Copy(gone, freed)
		} else if len(freed) > 0 {
			if sc.doubt("other updates of this plan may make room"); sc.hopeful {
				maps.Copy(gone, freed)
			}
		}
	}
	kept, old := w.keptInRollout(), mostCrowdedLast(w.pods)
	for len(old) > 0 && (len(old) > kept || old[len(old)-1].Status.Phase != corev1.PodRunning) {
		gone[old[len(old)-1]], old = true, old[:len(old)-1]
	}
	d := demand{workload: w}
	sc.settle(gone, []demand{d})
	previous := order.None
	for replica := 0; len(old) > 0 && bound(w.mountsOf(replica)); replica++ {
		step := sc.addPod(d, replica, 0)
		sc.Graph.Require(previous, step)
		if previous = step; len(old)+replica >= kept {
			sc.release(step, old[len(old)-1], w)
			old = old[:len(old)-1]
		}
	}
}

func (sc *scheduler) release(step order.Step, pod *corev1.Pod, w *workload) {
	bin := sc.binOf[pod.Spec.NodeName]
	at := slices.IndexFunc(sc.residents[bin], func(r *resident) bool { return r.Pod == pod })
	if at < 0 {
		return
	}
	old, returned := sc.residents[bin][at], map[int]int64{}
	give := func(key stockKey, amount int64) {
		if stock, asked := sc.stocks[key]; asked {
			returned[stock] += amount
		}
	}
	for class, amount := range old.holdings {
		give(stockKey{bin: bin, class: class}, amount)
	}
	for _, v := range old.volumes {
		if len(sc.holdersOf(v)) == 1 && !slices.ContainsFunc(w.mountsOf(0), func(c *claim) bool { return c.volume == v }) {
			give(stockKey{bin: bin, class: slotsOf + v.driver}, 1)
		}
	}
	for i, t := range sc.ownTerms[w] {
		if domain, has := sc.domain(sc.bins[bin], t.key, true); has && t.matches(pod) {
			give(stockKey{everywhere, model.Cap + repelled, seat{w, i, domain}}, 1)
		}
	}
	sc.Releases, sc.released = append(sc.Releases, fit.Release{Step: step, Bin: bin, Amounts: returned}), append(sc.released, old)
}
