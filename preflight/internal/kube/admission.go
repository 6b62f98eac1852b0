package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

var notFound = model.Rule{Name: model.NotFound, Doc: `
A pod names a PriorityClass or a RuntimeClass that neither the cluster nor the
plan has. Its workload is accepted, and no pod is ever made.`}

// admit gives the workload's pod the defaults of the API server, and reports
// whether such a pod would be made at all.
func (t *target) admit(w *workload) bool {
	spec, namespace := &w.pod.Spec, w.pod.Namespace
	// Without the defaults the requests are too low, so a shortage still stands.
	t.readable(model.PodUnschedulable, w.Instance, "limitranges/"+namespace)
	t.applyDefaults(w.pod)
	if w.kind == "DaemonSet" {
		tolerateAsDaemon(w.pod)
	}
	if w.replicas == 0 {
		return true
	}
	beyond := ""
	switch {
	case cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName:
		beyond = "has a scheduler of its own"
	case len(spec.SchedulingGates) > 0:
		beyond = "has scheduling gates"
	case len(spec.ResourceClaims) > 0:
		beyond = "has resource claims"
	}
	if w.unplaced = beyond != ""; w.unplaced {
		t.check.Unchecked(model.NotModelled, fmt.Sprintf("%s %s", w.id(), beyond), "accept that with --allow-unchecked not-modelled", w.Instance)
	}
	// The pods that exist have been admitted already.
	settled := w.existing != nil && !w.rolls && len(w.pods) >= w.replicas
	return settled || t.applyPriority(w) && t.applyRuntime(w) && t.withinLimitRanges(w)
}

func containersOf(pod *corev1.Pod) (containers []*corev1.Container) {
	for _, list := range [][]corev1.Container{pod.Spec.InitContainers, pod.Spec.Containers} {
		for i := range list {
			containers = append(containers, &list[i])
		}
	}
	return containers
}

// withDefaults adds to a list what it lacks.
func withDefaults(list corev1.ResourceList, defaults ...corev1.ResourceList) corev1.ResourceList {
	merged := corev1.ResourceList{}
	for _, fallback := range slices.Backward(defaults) {
		maps.Copy(merged, fallback)
	}
	maps.Copy(merged, list)
	return merged
}

func (t *target) limitsIn(namespace string) (items []corev1.LimitRangeItem) {
	for _, limitRange := range eventual[*corev1.LimitRange](t, "LimitRange", namespace) {
		if t.sound(limitRange) {
			items = append(items, limitRange.Spec.Limits...)
		}
	}
	return items
}

func (t *target) applyDefaults(pod *corev1.Pod) {
	limits := t.limitsIn(pod.Namespace)
	for _, container := range containersOf(pod) {
		r := &container.Resources
		r.Requests = withDefaults(r.Requests, r.Limits)
		for _, item := range limits {
			if item.Type == corev1.LimitTypeContainer {
				r.Limits = withDefaults(r.Limits, item.Default, item.Max)
				r.Requests = withDefaults(r.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			}
		}
		for i := range container.Ports {
			if port := &container.Ports[i]; pod.Spec.HostNetwork && port.HostPort == 0 {
				port.HostPort = port.ContainerPort
			}
		}
	}
	if whole := pod.Spec.Resources; whole != nil {
		whole.Requests = withDefaults(whole.Requests, resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{}), whole.Limits)
	}
}

// tolerateAsDaemon adds what the DaemonSet controller does.
func tolerateAsDaemon(pod *corev1.Pod) {
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect})
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure, corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
}

func (t *target) applyPriority(w *workload) bool {
	name := w.pod.Spec.PriorityClassName
	if name != "" && !t.readable(model.NotFound, w.Instance, "priorityclasses") {
		return false
	}
	for _, class := range eventual[*schedulingv1.PriorityClass](t, "PriorityClass", "") {
		if class.Name == name || name == "" && class.GlobalDefault {
			w.pod.Spec.Priority, w.pod.Spec.PreemptionPolicy = ptr.To(class.Value), class.PreemptionPolicy
			return true
		}
	}
	return name == "" || t.planned != nil && strings.HasPrefix(name, "system-") || t.missing(w, "PriorityClass", name)
}

func (t *target) applyRuntime(w *workload) bool {
	spec := &w.pod.Spec
	if spec.RuntimeClassName == nil {
		return true
	}
	if !t.readable(model.NotFound, w.Instance, "runtimeclasses") {
		return false
	}
	class := named(eventual[*nodev1.RuntimeClass](t, "RuntimeClass", ""), *spec.RuntimeClassName)
	if class == nil {
		return t.missing(w, "RuntimeClass", *spec.RuntimeClassName)
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		selector := map[string]string{}
		maps.Copy(selector, spec.NodeSelector)
		maps.Copy(selector, class.Scheduling.NodeSelector)
		spec.NodeSelector, spec.Tolerations = selector, append(spec.Tolerations, class.Scheduling.Tolerations...)
	}
	return true
}

// missing reports a class that does not exist, and returns false.
func (t *target) missing(w *workload, kindName, name string) bool {
	summary := fmt.Sprintf("%s names the %s %q, which does not exist", w.id(), kindName, name)
	if doubt := t.mayBring(); doubt != "" {
		t.check.Unchecked(model.NotFound, summary+", but "+doubt, laterCure, w.Instance)
	} else {
		t.check.Refuse(w.Instance, model.Refusal{Rule: model.NotFound, Summary: summary, Fix: "Create it, or correct the name."})
	}
	return false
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
	if problem != "" {
		t.check.Refuse(w.Instance, model.Refusal{
			Rule: model.QuotaExceeded, Summary: fmt.Sprintf("a LimitRange refuses the pods of %s", w.id()), Evidence: problem,
			Error: "pods is forbidden (FailedCreate)", Fix: "Bring the requests and limits within the LimitRange of namespace " + w.pod.Namespace + ".",
		})
	}
	return problem == ""
}

// outside says how requests and limits break an item of a LimitRange, or "".
func outside(item corev1.LimitRangeItem, who string, requests, limits corev1.ResourceList) string {
	for _, name := range slices.Sorted(maps.Keys(withDefaults(requests, limits))) {
		request := requests[name]
		limit, limited := limits[name]
		if !limited {
			limit = request
		}
		if least, has := item.Min[name]; has && request.Cmp(least) < 0 {
			return fmt.Sprintf("The minimum %s is %s, and %s requests %s.", name, &least, who, &request)
		}
		if most, has := item.Max[name]; has && limit.Cmp(most) > 0 {
			return fmt.Sprintf("The maximum %s is %s, and %s asks for %s.", name, &most, who, &limit)
		}
		if request.Cmp(limit) > 0 && item.Type == corev1.LimitTypeContainer {
			return fmt.Sprintf("The limit of %s is %s, and %s requests %s.", name, &limit, who, &request)
		}
		if ratio, has := item.MaxLimitRequestRatio[name]; has && limit.AsApproximateFloat64() > ratio.AsApproximateFloat64()*request.AsApproximateFloat64()*(1+1e-9) {
			return fmt.Sprintf("The limit of %s may be %s times the request, and %s has %s to %s.", name, &ratio, who, &limit, &request)
		}
	}
	return ""
}

// amountOf counts CPUs in thousandths, and all else in whole units.
func amountOf(name string, quantity resource.Quantity) int64 {
	// Beyond this, the sum over all replicas could overflow.
	const most = endless
	if quantity.CmpInt64(most/1000) > 0 && unitOf(name) == "millicores" || quantity.CmpInt64(most) > 0 {
		return most
	}
	if unitOf(name) == "millicores" {
		return quantity.MilliValue()
	}
	return quantity.Value()
}

func unitOf(name string) string {
	switch {
	case name == "cpu" || strings.HasSuffix(name, "s.cpu"):
		return "millicores"
	case strings.HasSuffix(name, "memory") || strings.HasSuffix(name, "storage") || strings.Contains(name, corev1.ResourceHugePagesPrefix):
		return "bytes"
	}
	return ""
}

// amounts are by resource or by class of stock.
type amounts map[string]int64

func amountsOf(list corev1.ResourceList) amounts {
	converted := amounts{}
	for name, quantity := range list {
		converted[string(name)] = amountOf(string(name), quantity)
	}
	return converted
}

// requestsOf allows for init containers, sidecars and overhead.
func requestsOf(pod *corev1.Pod) amounts {
	return amountsOf(resourcehelper.PodRequests(pod, resourcehelper.PodResourcesOptions{}))
}
