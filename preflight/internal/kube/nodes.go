package kube

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"
)

// A node is one that exists, that the plan makes, or that an autoscaler may add.
type node struct {
	*corev1.Node
	allocatable amounts
	// isNew marks one that does not exist yet, and spare one that comes only on demand.
	isNew, spare bool
	// open, if not nil, picks the labels that it may have without that being known.
	open func(key string) bool
	// like, if not empty, is the node whose drivers it has.
	like string
}

// endless stands for an amount that is not known, taken in the plan's favour.
const endless = 1 << 49

// nodes returns the nodes that there will be. Hopeful adds those that there may be.
func (t *target) nodes(hopeful bool) (nodes []*node) {
	edits, _ := t.nodeEdits()
	for _, existing := range live[*corev1.Node](t, "nodes") {
		for _, edit := range edits {
			existing = edit.applyTo(existing)
		}
		nodes = append(nodes, &node{Node: existing, allocatable: amountsOf(existing.Status.Allocatable), like: existing.Name})
	}
	pools, _ := t.pools()
	for _, p := range pools {
		nodes = p.change(nodes, t.podsWanted(), hopeful)
	}
	if scaler := t.autoscaler(); hopeful && scaler.why != "" {
		nodes = append(nodes, scaler.spares(nodes, t.podsWanted())...)
	}
	return nodes
}

// podsWanted bounds the nodes that could be of use.
func (t *target) podsWanted() (pods int) {
	const mostSpares = 1000
	for _, w := range t.workloads {
		pods += w.replicas
	}
	return min(pods+1, mostSpares)
}

// The reasons for which a node is ruled out, as they follow a number of nodes.
const (
	otherName    = "not the pod's nodeName"
	cordoned     = "unschedulable (cordoned)"
	notSelected  = "not matching the pod's node affinity or selector"
	taintedStart = "with untolerated taint "
)

// refusal says why the pod may not run here, whatever room there is, or is "".
func (n *node) refusal(pod *corev1.Pod, hopeful bool) string {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	switch name := pod.Spec.NodeName; {
	case name != "" && name != n.Name:
		return otherName
	case name == "" && n.Spec.Unschedulable && !scheduling.TolerationsTolerateTaint(pod.Spec.Tolerations, &cordon):
		return cordoned
	}
	if taints := n.untolerated(pod); len(taints) > 0 {
		return taintedStart + taints[0].ToString()
	}
	if !n.selectedBy(pod, hopeful) {
		return notSelected
	}
	return ""
}

func (n *node) untolerated(pod *corev1.Pod) (taints []corev1.Taint) {
	for _, taint := range n.Spec.Taints {
		// A pod with a nodeName passes the scheduler by, and meets only the kubelet.
		binding := taint.Effect == corev1.TaintEffectNoExecute || taint.Effect == corev1.TaintEffectNoSchedule && pod.Spec.NodeName == ""
		if binding && !scheduling.TolerationsTolerateTaint(pod.Spec.Tolerations, &taint) {
			taints = append(taints, taint)
		}
	}
	return taints
}

func (n *node) mayHave(key string, hopeful bool) bool {
	_, has := n.Labels[key]
	return !has && hopeful && n.open != nil && n.open(key)
}

func (n *node) selectedBy(pod *corev1.Pod, hopeful bool) bool {
	for key, value := range pod.Spec.NodeSelector {
		if have, has := n.Labels[key]; (!has || have != value) && !n.mayHave(key, hopeful) {
			return false
		}
	}
	if a := pod.Spec.Affinity; a != nil && a.NodeAffinity != nil && a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution != nil {
		return n.matches(a.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, hopeful)
	}
	return true
}

func (n *node) matches(selector *corev1.NodeSelector, hopeful bool) bool {
	if hopeful && n.open != nil {
		selector = selector.DeepCopy()
		for _, term := range selector.NodeSelectorTerms {
			for i, e := range term.MatchExpressions {
				if n.mayHave(e.Key, hopeful) {
					term.MatchExpressions[i] = corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpDoesNotExist}
				}
			}
		}
	}
	// As in the scheduler, a term that does not parse matches nothing.
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(n.Node)
	return matches
}

// twin returns an empty new node like this one.
func (n *node) twin(name string, spare bool) *node {
	made := &node{Node: &corev1.Node{}, allocatable: n.allocatable, isNew: true, spare: spare, open: n.open, like: n.like}
	made.Name, made.Labels = name, map[string]string{}
	maps.Copy(made.Labels, n.Labels)
	made.Labels[corev1.LabelHostname] = name
	made.Spec.Taints = slices.DeleteFunc(slices.Clone(n.Spec.Taints), ofCondition)
	return made
}

// ofCondition reports whether a taint comes from the state of one node.
func ofCondition(taint corev1.Taint) bool {
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") && taint.Key != "node.kubernetes.io/os" || strings.HasSuffix(taint.Key, "ClusterAutoscaler")
}
