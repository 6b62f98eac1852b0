package kube

import (
	"fmt"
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
	for _, existing := range live[*corev1.Node](t, "nodes") {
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

// domain returns the node's value of a topology key. One that may have the key
// is a domain by itself.
func (n *node) domain(key string, hopeful bool) (value string, has bool) {
	if n.mayHave(key, hopeful) {
		return n.Name, true
	}
	value, has = n.Labels[key]
	return value, has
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
	return strings.HasPrefix(taint.Key, "node.kubernetes.io/") || strings.HasSuffix(taint.Key, "ClusterAutoscaler")
}

// An autoscaler is whatever may add nodes without the plan saying which.
type autoscaler struct {
	// why is a clause, and is empty if there is none.
	why string
	// anyNode means that what it adds need not be like the nodes that exist.
	anyNode bool
}

func (t *target) autoscaler() autoscaler {
	if _, scaler := t.pools(); scaler.why != "" {
		return scaler
	}
	hidden := false
	for _, n := range live[*corev1.Node](t, "nodes") {
		if n.Labels["karpenter.sh/nodepool"] != "" || strings.HasPrefix(n.Name, "gk3-") ||
			slices.Contains([]string{"auto", "fargate"}, n.Labels["eks.amazonaws.com/compute-type"]) {
			return autoscaler{"the cluster makes nodes on demand", true}
		}
		hidden = hidden || n.Labels[gkePoolLabel] != "" || n.Labels[aksPoolLabel] != ""
	}
	for _, pod := range live[*corev1.Pod](t, "pods") {
		if owner := ownerOf(pod); owner.kind == "Deployment" &&
			(strings.Contains(owner.name, "karpenter") || strings.Contains(owner.name, "cluster-autoscaler") && !t.Autoscaler.Data.Running) {
			return autoscaler{owner.String() + " may add nodes", true}
		}
	}
	switch {
	case t.Autoscaler.Data.Running:
		return autoscaler{"the Cluster Autoscaler may add nodes", t.Autoscaler.Data.EmptyGroups}
	case hidden && !t.Autoscaler.OK():
		return autoscaler{"whether the cluster autoscales could not be read from kube-system/cluster-autoscaler-status", true}
	}
	return autoscaler{}
}

func (a autoscaler) spares(nodes []*node, count int) (spares []*node) {
	patterns := []*node{{
		Node: &corev1.Node{}, allocatable: amounts{"cpu": endless, "memory": endless, "pods": endless},
		open: func(key string) bool { return key != corev1.LabelHostname },
	}}
	if !a.anyNode {
		seen := map[string]bool{}
		patterns = slices.DeleteFunc(slices.Clone(nodes), func(n *node) bool {
			bare := n.twin("", true)
			likeness := fmt.Sprint(bare.Labels, bare.Spec.Taints)
			repeated := seen[likeness]
			seen[likeness] = true
			return repeated
		})
	}
	const mostInAll = 5000
	for _, pattern := range patterns {
		for range min(count, max(mostInAll/len(patterns), 1)) {
			spares = append(spares, pattern.twin(fmt.Sprintf("(autoscaled %d)", len(spares)+1), true))
		}
	}
	return spares
}
