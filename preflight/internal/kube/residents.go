package kube

import (
	"cmp"
	"maps"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

// A resident is a pod on a node.
type resident struct {
	*corev1.Pod
	bin      int
	holdings amounts
	volumes  []*volume
}

// settle fills the nodes with the pods that stay while the demands are placed.
func (sc *scheduler) settle(gone map[*corev1.Pod]bool, demands []demand) {
	highest, preempts := int32(0), false
	for _, d := range demands {
		if spec := d.pod.Spec; ptr.Deref(spec.PreemptionPolicy, "") != corev1.PreemptNever && spec.NodeName == "" {
			highest, preempts = max(highest, ptr.Deref(spec.Priority, 0)), true
		}
	}
	// The default class may give the new pods any priority.
	anyPriority := preempts && !sc.has("priorityclasses")
	if anyPriority {
		sc.doubt("the priorityclasses could not be listed")
	}
	var waiting []*corev1.Pod
	sc.residents = make([][]*resident, len(sc.bins))
	for _, pod := range live[*corev1.Pod](sc.target, "pods") {
		bin, placed := sc.binOf[pod.Spec.NodeName]
		if gone[pod] || sc.leaving[pod] {
			continue
		}
		if !placed {
			waiting = append(waiting, pod)
			continue
		}
		doubt := sc.mayLeave[pod]
		if (anyPriority || preempts && ptr.Deref(pod.Spec.Priority, 0) < highest) && !slices.ContainsFunc(demands, func(d demand) bool { return slices.Contains(d.pods, pod) }) {
			doubt = cmp.Or(doubt, "the new pods may preempt pods of lower priority")
		}
		if sc.doubt(doubt); doubt == "" || !sc.hopeful {
			sc.house(pod, bin)
		}
	}
	// The DaemonSets come first to a new node.
	for bin, n := range sc.bins {
		for _, d := range sc.daemons {
			if n.isNew && (n.spare || d.workload == nil) && n.refusal(d.pod, false) == "" {
				sc.house(d.pod, bin)
			}
		}
	}
	if len(demands) > 0 && len(waiting) > 0 && !sc.hopeful {
		sc.houseWaiting(waiting, demands[0].Instance)
	}
}

// houseWaiting lets the pods that are Pending, or lose their node to the plan,
// take room before the plan's own.
func (sc *scheduler) houseWaiting(pods []*corev1.Pod, about *model.Instance) {
	free := make([]amounts, len(sc.bins))
	for bin, n := range sc.bins {
		free[bin] = maps.Clone(n.allocatable)
		for _, r := range sc.residents[bin] {
			free[bin].add(r.holdings, -1)
		}
	}
	for _, pod := range pods {
		owner, displaced := ownerOf(pod).kind, pod.Spec.NodeName != ""
		if pod.DeletionTimestamp != nil || owner == "DaemonSet" || displaced && (owner == "Pod" || owner == "Node") {
			continue
		}
		moved := *pod
		moved.Spec.NodeName = ""
		needs, best := requestsOf(pod), -1
		needs["pods"] = 1
		for bin, n := range sc.bins {
			if free[bin].covers(needs) && (best < 0 || free[bin]["cpu"] > free[best]["cpu"]) && n.refusal(&moved, true) == "" {
				best = bin
			}
		}
		if best >= 0 {
			sc.doubt("pods that are Pending, or lose their node to the plan, need not get the room first")
			sc.house(pod, best)
			free[best].add(needs, -1)
		} else if displaced && named(live[*corev1.Node](sc.target, "nodes"), pod.Spec.NodeName) != nil {
			sc.check.Unchecked(model.PodUnschedulable, "pods that lose their node to the plan may find no other", "add the new nodes in an apply of their own", about)
		}
	}
}

func (sc *scheduler) house(pod *corev1.Pod, bin int) {
	r := sc.known[pod]
	if r == nil {
		r = &resident{Pod: pod, holdings: holdingsOf(pod), volumes: sc.volumesOf(pod)}
		sc.known[pod] = r
	}
	housed := *r
	housed.bin, sc.residents[bin] = bin, append(sc.residents[bin], &housed)
}

// A daemon is a DaemonSet that will exist.
type daemon struct {
	id
	pod *corev1.Pod
	// workload is nil unless the plan applies it.
	workload *workload
}

func (t *target) daemonSets() (daemons []*daemon) {
	for _, set := range eventual[*appsv1.DaemonSet](t, "DaemonSet", "") {
		d := &daemon{id: id{"DaemonSet", set.Namespace, set.Name}, pod: podOf(&set.Spec.Template, set.Namespace)}
		tolerateAsDaemon(d.pod)
		if at := slices.IndexFunc(t.workloads, func(w *workload) bool { return w.typed == set }); at >= 0 {
			d.pod, d.workload = t.workloads[at].pod, t.workloads[at]
		}
		if t.sound(set) {
			daemons = append(daemons, d)
		}
	}
	return daemons
}
