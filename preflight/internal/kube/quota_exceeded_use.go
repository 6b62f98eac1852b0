package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

const replicaSetCount = "count/replicasets.apps"

// used returns what the quota counts now of a resource. One that is new has no status yet.
func (c *quotaCheck) used(name string) rule.Fact[int64] {
	return rule.Derive(func(r rule.Reader) (used int64) {
		live, _ := cluster.Live[*corev1.ResourceQuota](c.Cluster, c.quota.Namespace).Get(r)
		existing := object.Named(live, c.quota.Name)
		if existing != nil {
			quantity, counted := existing.Status.Used[corev1.ResourceName(name)]
			if counted {
				return object.AmountOf(name, quantity)
			}
		}
		kind := kindCountedBy(name)
		if kind == "" {
			if existing == nil && !c.isNamespaceNew() {
				text := fmt.Sprintf("what the new quota %s/%s counts of %s is not known", c.quota.Namespace, c.quota.Name, name)
				r.Unchecked(rule.Limitation{Text: text, CuredBy: rule.Cure{Text: "apply the quota first, then check again"}})
			}
			return 0
		}
		listed, _ := c.Listed(kind, c.quota.Namespace).Get(r)
		for _, typed := range listed {
			used += c.useOfListed(kind, typed)[name]
		}
		return used
	})
}

func (c *quotaCheck) isNamespaceNew() bool {
	return rule.Is(c.Existing(object.ID{Kind: "Namespace", Name: c.quota.Namespace}), nil)
}

// kindCountedBy returns the kind whose objects a quota's resource counts, or "" if that
// kind is not listed.
func kindCountedBy(name string) string {
	for kind, described := range object.Kinds {
		isListed := described.Role == object.MakesPods && kind != "CronJob"
		if isListed && (name == countName(kind) || name == described.Resource) {
			return kind
		}
	}
	switch {
	case strings.HasSuffix(name, "requests.storage") || strings.HasSuffix(name, "persistentvolumeclaims"):
		return "PersistentVolumeClaim"
	case object.UnitOf(name) != "" || strings.HasPrefix(name, "requests.") || strings.HasPrefix(name, "limits."):
		return "Pod"
	}
	return ""
}

func countName(kind string) string {
	described := object.Kinds[kind]
	return strings.TrimSuffix("count/"+described.Resource+"."+described.Group, ".")
}

func (c *quotaCheck) useOfListed(kind string, typed metav1.Object) object.Amounts {
	if typed.GetNamespace() != c.quota.Namespace {
		return nil
	}
	switch typed := typed.(type) {
	case *corev1.Pod:
		return c.useOf(typed)
	case *corev1.PersistentVolumeClaim:
		return useOfClaim(object.SizeOf(typed), object.ClassNameOf(typed))
	}
	return useOfObject(kind)
}

// addDepartures finds how much of the present use the plan removes, and how much may end.
func (c *quotaCheck) addDepartures() {
	c.freed = object.Amounts{}
	c.ending = object.Amounts{}
	// Without the pods, no excess is certain.
	pods, known := cluster.Live[*corev1.Pod](c.Cluster, "").Get(rule.Aside)
	c.endingUnknown = !known
	for _, pod := range pods {
		if c.Leaving[pod] {
			c.freed.Add(c.useOfListed("Pod", pod), 1)
		} else if c.MayLeave[pod] != nil {
			c.ending.Add(c.useOfListed("Pod", pod), 1)
		}
	}
	for _, o := range c.Objects {
		if o.Gone && o.Kind != "Pod" && object.Kinds[o.Kind].Role >= object.MakesClaim {
			c.freed.Add(c.useOfListed(o.Kind, o.Typed), 1)
		}
	}
}

// useOf is empty for a pod outside the quota's scopes.
func (c *quotaCheck) useOf(pod *corev1.Pod) object.Amounts {
	for _, scope := range scopesOf(c.quota) {
		if !isInScope(pod, scope) {
			return nil
		}
	}
	use := object.Amounts{"pods": 1, "count/pods": 1}
	for name, amount := range object.RequestsOf(pod) {
		use[name] = amount
		use["requests."+name] = amount
	}
	for name, amount := range object.AmountsOf(resourcehelper.PodLimits(pod, resourcehelper.PodResourcesOptions{})) {
		use["limits."+name] = amount
	}
	return use
}

// useOfObject is for a workload, apart from its pods.
func useOfObject(kind string) object.Amounts {
	switch kind {
	case "Pod":
		return nil
	case "Deployment":
		return object.Amounts{countName(kind): 1, replicaSetCount: 1}
	case "ReplicationController":
		return object.Amounts{countName(kind): 1, object.Kinds[kind].Resource: 1}
	}
	return object.Amounts{countName(kind): 1}
}

func useOfClaim(size int64, class string) object.Amounts {
	ofClass := class + ".storageclass.storage.k8s.io/"
	return object.Amounts{
		"persistentvolumeclaims":           1,
		"count/persistentvolumeclaims":     1,
		ofClass + "persistentvolumeclaims": 1,
		"requests.storage":                 size,
		ofClass + "requests.storage":       size,
	}
}

type scope = corev1.ScopedResourceSelectorRequirement

func scopesOf(quota *corev1.ResourceQuota) (scopes []scope) {
	for _, name := range quota.Spec.Scopes {
		scopes = append(scopes, scope{ScopeName: name, Operator: corev1.ScopeSelectorOpExists})
	}
	return append(scopes, cmp.Or(quota.Spec.ScopeSelector, &corev1.ScopeSelector{}).MatchExpressions...)
}

func isByPriority(s scope) bool { return s.ScopeName == corev1.ResourceQuotaScopePriorityClass }

func isInScope(pod *corev1.Pod, s scope) bool {
	switch s.ScopeName {
	case corev1.ResourceQuotaScopeTerminating, corev1.ResourceQuotaScopeNotTerminating:
		isTerminating := pod.Spec.ActiveDeadlineSeconds != nil
		return isTerminating == (s.ScopeName == corev1.ResourceQuotaScopeTerminating)
	case corev1.ResourceQuotaScopeBestEffort, corev1.ResourceQuotaScopeNotBestEffort:
		requests := object.RequestsOf(pod)
		isBestEffort := requests["cpu"]+requests["memory"] == 0
		return isBestEffort == (s.ScopeName == corev1.ResourceQuotaScopeBestEffort)
	case corev1.ResourceQuotaScopePriorityClass:
		class := pod.Spec.PriorityClassName
		matches := class != "" && (len(s.Values) == 0 || slices.Contains(s.Values, class))
		return matches == (s.Operator == corev1.ScopeSelectorOpIn || s.Operator == corev1.ScopeSelectorOpExists)
	case corev1.ResourceQuotaScopeCrossNamespacePodAffinity:
		terms := slices.Concat(object.AffinityTerms(pod), object.AntiAffinityTerms(pod))
		return slices.ContainsFunc(terms, func(term corev1.PodAffinityTerm) bool {
			return len(term.Namespaces) > 0 || term.NamespaceSelector != nil
		})
	}
	return false
}
