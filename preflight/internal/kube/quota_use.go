package kube

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"
)

// useOf returns what a quota counts now, how much of that the plan removes, and
// how much more may end.
func (t *target) useOf(quota *corev1.ResourceQuota) (used, freed, ending amounts) {
	used, freed, ending = amounts{}, amounts{}, amounts{}
	for _, pod := range live[*corev1.Pod](t, "pods") {
		if pod.Namespace == quota.Namespace && inScope(quota, pod) {
			if used.add(podUse(pod), 1); t.leaving[pod] {
				freed.add(podUse(pod), 1)
			} else if t.mayLeave[pod] != "" {
				ending.add(podUse(pod), 1)
			}
		}
	}
	for _, existing := range live[*corev1.PersistentVolumeClaim](t, "persistentvolumeclaims/"+quota.Namespace) {
		used.add(claimUse(existing, classNameOf(existing)), 1)
		if t.removed[id{"PersistentVolumeClaim", existing.Namespace, existing.Name}] != nil {
			freed.add(claimUse(existing, classNameOf(existing)), 1)
		}
	}
	for kindName, k := range kinds {
		if k.role == makesPods {
			for _, existing := range live[metav1.Object](t, liveListOf(id{kind: kindName, namespace: quota.Namespace})) {
				if existing.GetNamespace() == quota.Namespace {
					used.add(objectUse(kindName), 1)
				}
			}
		}
	}
	for key := range t.removed {
		if key.namespace == quota.Namespace && kinds[key.kind].role == makesPods {
			freed.add(objectUse(key.kind), 1)
		}
	}
	if existing := named(live[*corev1.ResourceQuota](t, "resourcequotas/"+quota.Namespace), quota.Name); existing != nil {
		maps.Copy(used, amountsOf(existing.Status.Used))
	}
	if !t.has("pods") {
		// Any of it may be a Job's.
		ending.add(used, 1)
	}
	return used, freed, ending
}

func podUse(pod *corev1.Pod) amounts {
	use := amounts{"pods": 1, "count/pods": 1}
	for name, amount := range requestsOf(pod) {
		use[name], use["requests."+name] = amount, amount
	}
	for name, amount := range amountsOf(resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})) {
		use["limits."+name] = amount
	}
	return use
}

func objectUse(kindName string) amounts {
	k := kinds[kindName]
	switch kindName {
	case "Pod":
		return nil
	case "Deployment":
		return amounts{"count/deployments.apps": 1, replicaSetCount: 1}
	case "ReplicationController":
		return amounts{k.list: 1, "count/" + k.list: 1}
	}
	return amounts{"count/" + k.list + "." + k.group: 1}
}

func claimUse(c *corev1.PersistentVolumeClaim, class string) amounts {
	size, byClass := sizeOf(c), class+".storageclass.storage.k8s.io/"
	return amounts{
		"persistentvolumeclaims": 1, "count/persistentvolumeclaims": 1, byClass + "persistentvolumeclaims": 1,
		"requests.storage": size, byClass + "requests.storage": size,
	}
}

func inScope(quota *corev1.ResourceQuota, pod *corev1.Pod) bool {
	var terms []corev1.ScopedResourceSelectorRequirement
	for _, scope := range quota.Spec.Scopes {
		terms = append(terms, corev1.ScopedResourceSelectorRequirement{ScopeName: scope, Operator: corev1.ScopeSelectorOpExists})
	}
	terms = append(terms, cmp.Or(quota.Spec.ScopeSelector, &corev1.ScopeSelector{}).MatchExpressions...)
	return !slices.ContainsFunc(terms, func(term corev1.ScopedResourceSelectorRequirement) bool { return !matchesScope(term, pod) })
}

func matchesScope(term corev1.ScopedResourceSelectorRequirement, pod *corev1.Pod) bool {
	switch term.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		return (pod.Spec.ActiveDeadlineSeconds != nil) == (term.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		use := podUse(pod)
		return (use["cpu"]+use["memory"] == 0) == (term.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		matches := pod.Spec.PriorityClassName != "" && (len(term.Values) == 0 || slices.Contains(term.Values, pod.Spec.PriorityClassName))
		return matches == (term.Operator == corev1.ScopeSelectorOpIn || term.Operator == corev1.ScopeSelectorOpExists)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		return slices.ContainsFunc(slices.Concat(affinityTerms(pod), antiAffinityTerms(pod)), func(term corev1.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		})
	}
	return false
}
