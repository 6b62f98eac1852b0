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
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model"
)

// admit gives the workload's pod the defaults of the API server, and reports
// whether such a pod would be made at all.
func (t *target) admit(w *workload) bool {
	spec, namespace := &w.pod.Spec, w.pod.Namespace
	// Without the defaults the requests are too low, so a shortage still stands.
	t.readable(model.PodUnschedulable, w.Instance, "limitranges/"+namespace)
	t.addInjected(w)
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
		t.check.Unchecked(model.NotModelled, fmt.Sprintf("%s %s", w.id(), beyond), acceptCure, w.Instance)
	}
	// The pods that exist have been admitted already.
	settled := w.existing != nil && !w.rolls && len(w.pods) >= w.replicas
	return settled || t.applyPriority(w) && t.applyRuntime(w) && t.withinLimitRanges(w)
}

// addInjected gives the pod the containers that a webhook added to its
// workload's present pods, such as the proxy of a service mesh.
func (t *target) addInjected(w *workload) {
	if w.existing == nil || len(w.pods) == 0 {
		namespace := named(eventual[*corev1.Namespace](t, "Namespace", ""), w.pod.Namespace)
		if namespace != nil && (namespace.Labels["istio-injection"] == "enabled" || namespace.Labels["istio.io/rev"] != "") {
			t.check.Assume(fmt.Sprintf("the proxy that Istio adds to new workloads in namespace %s fits too", namespace.Name))
		}
		return
	}
	// During a rollout, a container that only some pods have is from an older template.
	written := slices.Concat(containersOf(w.pod), containersOf(&corev1.Pod{Spec: templateOf(w.existing).Spec}))
	injected := func(all []corev1.Container) []corev1.Container {
		return slices.DeleteFunc(slices.Clone(all), func(c corev1.Container) bool {
			same := func(other *corev1.Container) bool { return other.Name == c.Name }
			return slices.ContainsFunc(written, same) ||
				slices.ContainsFunc(w.pods, func(pod *corev1.Pod) bool { return !slices.ContainsFunc(containersOf(pod), same) })
		})
	}
	present, spec := w.pods[0].DeepCopy().Spec, &w.pod.Spec
	spec.InitContainers, spec.Containers = append(injected(present.InitContainers), spec.InitContainers...), append(spec.Containers, injected(present.Containers)...)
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
			w.pod.Spec.PriorityClassName, w.pod.Spec.Priority, w.pod.Spec.PreemptionPolicy = class.Name, ptr.To(class.Value), class.PreemptionPolicy
			return t.sound(class)
		}
	}
	return name == "" || t.planned != nil && strings.HasPrefix(name, "system-") || t.missing(w.object, "PriorityClass", name)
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
		return t.missing(w.object, "RuntimeClass", *spec.RuntimeClassName)
	}
	if !t.sound(class) {
		return false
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
