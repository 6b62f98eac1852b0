package kube

import (
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

func affinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAffinity != nil {
		return a.PodAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

func antiAffinityTerms(pod *corev1.Pod) []corev1.PodAffinityTerm {
	if a := pod.Spec.Affinity; a != nil && a.PodAntiAffinity != nil {
		return a.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution
	}
	return nil
}

// A term picks pods, and the label whose values are its domains.
type term struct {
	key        string
	selector   labels.Selector
	namespaces map[string]bool
	// anywhere means every namespace, also those that the apply makes.
	anywhere bool
}

func (t term) matches(pod *corev1.Pod) bool {
	return (t.anywhere || t.namespaces[pod.Namespace]) && t.selector.Matches(labels.Set(pod.Labels))
}

func matchesAll(terms []term, pod *corev1.Pod) bool {
	return !slices.ContainsFunc(terms, func(t term) bool { return !t.matches(pod) })
}

func (t *target) compile(owner *corev1.Pod, written []corev1.PodAffinityTerm) (terms []term) {
	for _, w := range written {
		selector := w.LabelSelector.DeepCopy()
		for operator, keys := range map[metav1.LabelSelectorOperator][]string{metav1.LabelSelectorOpIn: w.MatchLabelKeys, metav1.LabelSelectorOpNotIn: w.MismatchLabelKeys} {
			for _, key := range keys {
				if value, has := owner.Labels[key]; has && selector != nil {
					selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{Key: key, Operator: operator, Values: []string{value}})
				}
			}
		}
		made := term{key: w.TopologyKey, selector: selectorOf(selector), namespaces: map[string]bool{}}
		for _, name := range w.Namespaces {
			made.namespaces[name] = true
		}
		if w.NamespaceSelector != nil {
			picks := selectorOf(w.NamespaceSelector)
			made.anywhere = picks.Empty()
			for _, namespace := range eventual[*corev1.Namespace](t, "Namespace", "") {
				if picks.Matches(labels.Merge(namespace.Labels, labels.Set{corev1.LabelMetadataName: namespace.Name})) {
					made.namespaces[namespace.Name] = true
				}
			}
		} else if len(w.Namespaces) == 0 {
			made.namespaces[owner.Namespace] = true
		}
		terms = append(terms, made)
	}
	return terms
}

func picksNamespaces(pod *corev1.Pod) bool {
	return slices.ContainsFunc(slices.Concat(affinityTerms(pod), antiAffinityTerms(pod)), func(term corev1.PodAffinityTerm) bool {
		return term.NamespaceSelector != nil
	})
}
