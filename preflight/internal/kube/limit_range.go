package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/tffit/tffit/preflight/internal/model"
)

func (t *target) limitsIn(namespace string) (items []corev1.LimitRangeItem) {
	for _, limitRange := range eventual[*corev1.LimitRange](t, "LimitRange", namespace) {
		if t.sound(limitRange) {
			items = append(items, limitRange.Spec.Limits...)
		}
	}
	return items
}

func (t *target) withinLimitRanges(w *workload) bool {
	problem := ""
	for _, item := range t.limitsIn(w.pod.Namespace) {
		switch item.Type {
		case corev1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			problem = cmp.Or(problem, outside(item, "the pod", resourcehelper.PodRequests(w.pod, options), resourcehelper.PodLimits(w.pod, options)))
		case corev1.LimitTypeContainer:
			for _, container := range containersOf(w.pod) {
				problem = cmp.Or(problem, outside(item, "container "+container.Name, container.Resources.Requests, container.Resources.Limits))
			}
		}
	}
	// A LimitRange that is not known may give other defaults.
	if problem == "" || !t.limitsKnown(w.pod.Namespace) {
		return true
	}
	t.check.Refuse(w.Instance, model.Refusal{
		Rule: model.QuotaExceeded, Summary: fmt.Sprintf("a LimitRange refuses the pods of %s", w.id()), Evidence: problem,
		Error: "pods is forbidden (FailedCreate)", Fix: "Bring the requests and limits within the LimitRange of namespace " + w.pod.Namespace + ".",
	})
	return false
}

func (t *target) limitsKnown(namespace string) bool {
	return t.has("limitranges/"+namespace) &&
		!slices.ContainsFunc(eventual[*corev1.LimitRange](t, "LimitRange", namespace), func(r *corev1.LimitRange) bool { return !t.sound(r) })
}

func (t *target) checkClaimLimits(c *claim) {
	if !c.isNew && c.growth == nil || !t.readable(model.QuotaExceeded, c.by.Instance, "limitranges/"+c.Namespace) {
		return
	}
	size := corev1.ResourceList{corev1.ResourceStorage: c.requested}
	for _, item := range t.limitsIn(c.Namespace) {
		if problem := outside(item, "the claim "+c.Name, size, size); problem != "" && item.Type == corev1.LimitTypePersistentVolumeClaim {
			t.check.Refuse(c.by.Instance, model.Refusal{
				Rule: model.QuotaExceeded, Summary: fmt.Sprintf("a LimitRange refuses the storage of %s", c.by.id()), Evidence: problem,
				Error: "persistentvolumeclaims is forbidden", Fix: "Bring the size within the LimitRange of namespace " + c.Namespace + ".",
			})
			return
		}
	}
}

// outside says how requests and limits break an item of a LimitRange, or "".
func outside(item corev1.LimitRangeItem, who string, requests, limits corev1.ResourceList) string {
	for _, name := range slices.Sorted(maps.Keys(withDefaults(requests, limits, item.Min, item.Max, item.MaxLimitRequestRatio))) {
		request := requests[name]
		limit, limited := limits[name]
		least := item.Min[name]
		most, capped := item.Max[name]
		ratio, hasRatio := item.MaxLimitRequestRatio[name]
		switch {
		case request.Cmp(least) < 0:
			return fmt.Sprintf("The minimum %s is %s, and %s requests %s.", name, &least, who, &request)
		case !limited && (capped || hasRatio):
			return fmt.Sprintf("The limit of %s is bounded, and %s states none.", name, who)
		case capped && limit.Cmp(most) > 0:
			return fmt.Sprintf("The maximum %s is %s, and %s asks for %s.", name, &most, who, &limit)
		case limited && request.Cmp(limit) > 0 && item.Type == corev1.LimitTypeContainer:
			return fmt.Sprintf("The limit of %s is %s, and %s requests %s.", name, &limit, who, &request)
		case hasRatio && limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64()*(1+1e-9):
			return fmt.Sprintf("The limit of %s may be %s times the request, and %s has %s to %s.", name, &ratio, who, &limit, &request)
		}
	}
	return ""
}
