// Package nodepool has the nodes that a cluster will have: those that exist, and those
// that the plan's EKS, GKE and AKS pools make or change.
//
// Much about a new node is not known. Wherever a function takes hopeful, true settles
// each such doubt in the plan's favour, and false against it.
package nodepool

import (
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	scheduling "k8s.io/component-helpers/scheduling/corev1"
	"k8s.io/component-helpers/scheduling/corev1/nodeaffinity"

	"github.com/tffit/tffit/preflight/internal/fit"
	"github.com/tffit/tffit/preflight/internal/kube/object"
)

// A Node is one that exists, that the plan makes, or that an autoscaler may add.
type Node struct {
	*corev1.Node
	Allocatable object.Amounts
	// IsNew marks one that does not exist yet, and Spare one that comes only on demand.
	IsNew, Spare bool
	// Like, if not empty, is the node whose drivers and devices it has.
	Like string
	// isOpen, if not nil, picks the labels that it may have without that being known.
	isOpen func(key string) bool
}

// Existing returns a node of the cluster.
func Existing(n *corev1.Node) *Node {
	return &Node{Node: n, Allocatable: object.AmountsOf(n.Status.Allocatable), Like: n.Name}
}

// Any returns a node that has room for anything, and may have any label.
func Any() *Node {
	return &Node{
		Node:        &corev1.Node{},
		Allocatable: object.Amounts{"cpu": object.Endless, "memory": object.Endless, "pods": object.Endless},
		isOpen:      func(key string) bool { return key != corev1.LabelHostname },
	}
}

// Twin returns an empty new node like this one.
func (n *Node) Twin(name string, spare bool) *Node {
	twin := &Node{Node: &corev1.Node{}, Allocatable: n.Allocatable, IsNew: true, Spare: spare, Like: n.Like, isOpen: n.isOpen}
	twin.Name = name
	twin.Labels = map[string]string{}
	maps.Copy(twin.Labels, n.Labels)
	twin.Labels[corev1.LabelHostname] = name
	twin.Spec.Taints = slices.DeleteFunc(slices.Clone(n.Spec.Taints), IsOfCondition)
	return twin
}

// IsOfCondition reports whether a taint comes from the state of one node.
func IsOfCondition(taint corev1.Taint) bool {
	ofKubelet := strings.HasPrefix(taint.Key, "node.kubernetes.io/") && taint.Key != osTaint
	return ofKubelet || strings.HasSuffix(taint.Key, "ClusterAutoscaler")
}

const osTaint = "node.kubernetes.io/os"

// Zone returns the node's zone, or "".
func (n *Node) Zone() string { return object.ZoneIn(n.Labels) }

// A refusal is a reason that rules a node out, as it follows a number of nodes.
type refusal string

func (r refusal) String() string { return string(r) }

const (
	otherName   refusal = "not the pod's nodeName"
	cordoned    refusal = "unschedulable (cordoned)"
	notSelected refusal = "not matching the pod's node affinity or selector"
)

// tainted is the refusal of a taint, as kubectl writes that.
type tainted string

func (t tainted) String() string { return "with untolerated taint " + string(t) }

// Refusal says why the pod may not run here, whatever room there is, or is nil.
func (n *Node) Refusal(pod *corev1.Pod, hopeful bool) fit.Refusal {
	cordon := corev1.Taint{Key: corev1.TaintNodeUnschedulable, Effect: corev1.TaintEffectNoSchedule}
	name := pod.Spec.NodeName
	switch {
	case name != "" && name != n.Name:
		return otherName
	case name == "" && n.Spec.Unschedulable && !scheduling.TolerationsTolerateTaint(pod.Spec.Tolerations, &cordon):
		return cordoned
	}
	taints := n.Untolerated(pod)
	switch {
	case len(taints) > 0:
		return tainted(taints[0].ToString())
	case !n.SelectedBy(pod, hopeful):
		return notSelected
	}
	return nil
}

// Accepts reports whether there is no Refusal.
func (n *Node) Accepts(pod *corev1.Pod, hopeful bool) bool { return n.Refusal(pod, hopeful) == nil }

// Untolerated returns the taints that keep the pod off the node.
func (n *Node) Untolerated(pod *corev1.Pod) (taints []corev1.Taint) {
	for _, taint := range n.Spec.Taints {
		// A pod with a nodeName passes the scheduler by, and meets only the kubelet.
		byScheduler := taint.Effect == corev1.TaintEffectNoSchedule && pod.Spec.NodeName == ""
		binding := byScheduler || taint.Effect == corev1.TaintEffectNoExecute
		if binding && !scheduling.TolerationsTolerateTaint(pod.Spec.Tolerations, &taint) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// MayHave reports whether the node may have a label without that being known.
func (n *Node) MayHave(key string) bool {
	_, has := n.Labels[key]
	return !has && n.isOpen != nil && n.isOpen(key)
}

// SelectedBy reports whether the pod's selector and required node affinity take the node.
func (n *Node) SelectedBy(pod *corev1.Pod, hopeful bool) bool {
	for key, wanted := range pod.Spec.NodeSelector {
		value, has := n.Labels[key]
		matches := has && value == wanted || hopeful && n.MayHave(key)
		if !matches {
			return false
		}
	}
	if pod.Spec.Affinity == nil || pod.Spec.Affinity.NodeAffinity == nil {
		return true
	}
	return n.Matches(pod.Spec.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution, hopeful)
}

// Matches reports whether a selector takes the node. A nil one takes any.
func (n *Node) Matches(selector *corev1.NodeSelector, hopeful bool) bool {
	if selector == nil {
		return true
	}
	if hopeful && n.isOpen != nil {
		selector = selector.DeepCopy()
		for _, term := range selector.NodeSelectorTerms {
			for i, e := range term.MatchExpressions {
				if n.MayHave(e.Key) {
					term.MatchExpressions[i] = corev1.NodeSelectorRequirement{Key: e.Key, Operator: corev1.NodeSelectorOpDoesNotExist}
				}
			}
		}
	}
	// As in the scheduler, a term that does not parse matches nothing.
	matches, _ := nodeaffinity.NewLazyErrorNodeSelector(selector).Match(n.Node)
	return matches
}
