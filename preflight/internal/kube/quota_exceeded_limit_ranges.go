package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

func checkLimitRanges(pass *rule.Pass, t *target) {
	for _, w := range t.Workloads.Get(pass) {
		// A LimitRange that is not known may give other defaults.
		limits, complete := t.LimitsIn(rule.About(pass, w.Instance), w.Pod.Namespace)
		if complete && !w.MakesNoPod() {
			checkPodLimits(pass, w, limits)
		}
	}
	for _, claim := range t.Claims.Get(pass) {
		if claim.IsNew || claim.Grows {
			limits, _ := t.LimitsIn(rule.About(pass, claim.By.Instance), claim.Namespace)
			checkClaimLimits(pass, claim, limits)
		}
	}
}

func checkPodLimits(pass *rule.Pass, w *cluster.Workload, limits []corev1.LimitRangeItem) {
	var evidence string
	for _, item := range limits {
		switch item.Type {
		case corev1.LimitTypePod:
			options := resourcehelper.PodResourcesOptions{ExcludeOverhead: true}
			whole := corev1.ResourceRequirements{
				Requests: resourcehelper.PodRequests(w.Pod, options),
				Limits:   resourcehelper.PodLimits(w.Pod, options),
			}
			evidence = cmp.Or(evidence, breach(item, "the pod", whole))
		case corev1.LimitTypeContainer:
			for _, container := range object.ContainersOf(&w.Pod.Spec) {
				evidence = cmp.Or(evidence, breach(item, "container "+container.Name, container.Resources))
			}
		}
	}
	if evidence != "" {
		pass.Refuse(w.Instance, rule.Refusal{
			Summary:  fmt.Sprintf("a LimitRange refuses the pods of %s", w.ID()),
			Evidence: evidence,
			Error:    "pods is forbidden (FailedCreate)",
			Fix:      "Bring the requests and limits within the LimitRange of namespace " + w.Pod.Namespace + ".",
			Inherent: true,
		})
	}
}

func checkClaimLimits(pass *rule.Pass, claim *cluster.Claim, limits []corev1.LimitRangeItem) {
	size := corev1.ResourceList{corev1.ResourceStorage: claim.Requested}
	for _, item := range limits {
		evidence := breach(item, "the claim "+claim.Name, corev1.ResourceRequirements{Requests: size, Limits: size})
		if evidence != "" && item.Type == corev1.LimitTypePersistentVolumeClaim {
			pass.Refuse(claim.By.Instance, rule.Refusal{
				Summary:  fmt.Sprintf("a LimitRange refuses the storage of %s", claim.By.ID()),
				Evidence: evidence,
				Error:    "persistentvolumeclaims is forbidden",
				Fix:      "Bring the size within the LimitRange of namespace " + claim.Namespace + ".",
				Inherent: true,
			})
			return
		}
	}
}

// breach says how requests and limits break an item of a LimitRange, or is "".
func breach(item corev1.LimitRangeItem, who string, stated corev1.ResourceRequirements) string {
	// This keeps a ratio that is exactly met from failing by rounding.
	const tolerance = 1 + 1e-9
	all := object.WithDefaults(stated.Requests, stated.Limits, item.Min, item.Max, item.MaxLimitRequestRatio)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		request := stated.Requests[name]
		limit, limited := stated.Limits[name]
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
		case hasRatio && limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64()*tolerance:
			return fmt.Sprintf("The limit of %s may be %s times the request, and %s has %s to %s.", name, &ratio, who, &limit, &request)
		}
	}
	return ""
}
