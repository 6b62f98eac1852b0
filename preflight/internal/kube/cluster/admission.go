package cluster

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	resourcehelper "k8s.io/component-helpers/resource"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// admit gives the workload's pod the defaults of the API server. It reports false after
// it has filed why such a pod cannot be told, or would not be made.
func (c *Cluster) admit(r rule.Reader, w *Workload) bool {
	c.addInjected(r, w)
	// Without the defaults the requests are too low, so a shortage still stands.
	limits, _ := c.LimitsIn(r, w.Pod.Namespace)
	applyDefaults(w.Pod, limits)
	if w.Kind == "DaemonSet" {
		tolerateAsDaemon(w.Pod)
	}
	if w.Replicas > 0 {
		w.Unplaced = beyondScheduler(w)
	}
	if w.MakesNoPod() {
		return true
	}
	hasPriority := c.applyPriority(r, w)
	hasRuntime := c.applyRuntime(r, w)
	return hasPriority && hasRuntime
}

func beyondScheduler(w *Workload) rule.Reason {
	spec := w.Pod.Spec
	switch {
	case cmp.Or(spec.SchedulerName, corev1.DefaultSchedulerName) != corev1.DefaultSchedulerName:
		return acceptIt.Because("%s has a scheduler of its own", w.ID())
	case len(spec.SchedulingGates) > 0:
		return acceptIt.Because("%s has scheduling gates", w.ID())
	case len(spec.ResourceClaims) > 0:
		return acceptIt.Because("%s has resource claims", w.ID())
	}
	return nil
}

// addInjected gives the pod the containers that a webhook added to its workload's present
// pods, such as the proxy of a service mesh.
func (c *Cluster) addInjected(r rule.Reader, w *Workload) {
	if w.Existing == nil || len(w.Pods) == 0 {
		namespaces, _ := Eventual[*corev1.Namespace](c, rule.Aside, "")
		own := object.Named(namespaces, w.Pod.Namespace)
		if own != nil && (own.Labels["istio-injection"] == "enabled" || own.Labels["istio.io/rev"] != "") {
			r.Assume(fmt.Sprintf("the proxy that Istio adds to new workloads in namespace %s fits too", own.Name))
		}
		return
	}
	isOwn := func(container corev1.Container) bool {
		isIn := func(spec *corev1.PodSpec) bool {
			return slices.ContainsFunc(object.ContainersOf(spec), func(other *corev1.Container) bool {
				return other.Name == container.Name
			})
		}
		// During a rollout, a container that only some pods have is from an older template.
		someLackIt := slices.ContainsFunc(w.Pods, func(pod *corev1.Pod) bool { return !isIn(&pod.Spec) })
		return isIn(&w.Pod.Spec) || isIn(&object.TemplateOf(w.Existing).Spec) || someLackIt
	}
	present := w.Pods[0].DeepCopy().Spec
	spec := &w.Pod.Spec
	spec.InitContainers = append(slices.DeleteFunc(present.InitContainers, isOwn), spec.InitContainers...)
	spec.Containers = append(spec.Containers, slices.DeleteFunc(present.Containers, isOwn)...)
}

// LimitsIn returns the items of a namespace's LimitRanges, and whether those are all.
func (c *Cluster) LimitsIn(r rule.Reader, namespace string) (items []corev1.LimitRangeItem, complete bool) {
	limitRanges, complete := Eventual[*corev1.LimitRange](c, r, namespace)
	for _, limitRange := range limitRanges {
		items = append(items, limitRange.Spec.Limits...)
	}
	return items, complete
}

func applyDefaults(pod *corev1.Pod, limits []corev1.LimitRangeItem) {
	for _, container := range object.ContainersOf(&pod.Spec) {
		own := &container.Resources
		own.Requests = object.WithDefaults(own.Requests, own.Limits)
		for _, item := range limits {
			if item.Type == corev1.LimitTypeContainer {
				own.Limits = object.WithDefaults(own.Limits, item.Default, item.Max)
				own.Requests = object.WithDefaults(own.Requests, item.DefaultRequest, item.Default, item.Max, item.Min)
			}
		}
		for i, port := range container.Ports {
			if pod.Spec.HostNetwork && port.HostPort == 0 {
				container.Ports[i].HostPort = port.ContainerPort
			}
		}
	}
	whole := pod.Spec.Resources
	if whole != nil {
		ofContainers := resourcehelper.AggregateContainerRequests(pod, resourcehelper.PodResourcesOptions{})
		whole.Requests = object.WithDefaults(whole.Requests, ofContainers, whole.Limits)
	}
}

// tolerateAsDaemon adds what the DaemonSet controller does.
func tolerateAsDaemon(pod *corev1.Pod) {
	add := func(effect corev1.TaintEffect, keys ...string) {
		for _, key := range keys {
			toleration := corev1.Toleration{Key: key, Operator: corev1.TolerationOpExists, Effect: effect}
			pod.Spec.Tolerations = append(pod.Spec.Tolerations, toleration)
		}
	}
	add(corev1.TaintEffectNoExecute, corev1.TaintNodeNotReady, corev1.TaintNodeUnreachable)
	add(corev1.TaintEffectNoSchedule, corev1.TaintNodeDiskPressure, corev1.TaintNodeMemoryPressure,
		corev1.TaintNodePIDPressure, corev1.TaintNodeUnschedulable)
	if pod.Spec.HostNetwork {
		add(corev1.TaintEffectNoSchedule, corev1.TaintNodeNetworkUnavailable)
	}
}

// require returns a class that a pod names, or nil after it has filed the gap.
func require[T interface {
	comparable
	metav1.Object
}](c *Cluster, r rule.Reader, w *Workload, name string) T {
	found, _ := rule.Require(&c.References, w.Instance, rule.Derive(func(r rule.Reader) (none T) {
		classes, complete := Eventual[T](c, r, "")
		class := object.Named(classes, name)
		if class == none && complete {
			r.Unchecked(c.Absence(object.KindOf[T](), name))
		}
		return class
	})).Get(r)
	return found
}

func (c *Cluster) applyPriority(r rule.Reader, w *Workload) bool {
	spec := &w.Pod.Spec
	name := spec.PriorityClassName
	var class *schedulingv1.PriorityClass
	switch {
	case c.Planned != nil && strings.HasPrefix(name, "system-"):
		// Every cluster comes with those.
		return true
	case name != "":
		class = require[*schedulingv1.PriorityClass](c, r, w, name)
	default:
		// The scheduler and the quotas allow for a default that is not known.
		classes, _ := Eventual[*schedulingv1.PriorityClass](c, rule.Aside, "")
		for _, candidate := range classes {
			if candidate.GlobalDefault {
				class = cmp.Or(class, candidate)
			}
		}
	}
	if class == nil {
		return name == ""
	}
	spec.PriorityClassName = class.Name
	spec.Priority = ptr.To(class.Value)
	spec.PreemptionPolicy = class.PreemptionPolicy
	return true
}

func (c *Cluster) applyRuntime(r rule.Reader, w *Workload) bool {
	spec := &w.Pod.Spec
	if spec.RuntimeClassName == nil {
		return true
	}
	class := require[*nodev1.RuntimeClass](c, r, w, *spec.RuntimeClassName)
	if class == nil {
		return false
	}
	if class.Overhead != nil {
		spec.Overhead = class.Overhead.PodFixed
	}
	if class.Scheduling != nil {
		spec.NodeSelector = labels.Merge(spec.NodeSelector, class.Scheduling.NodeSelector)
		spec.Tolerations = append(spec.Tolerations, class.Scheduling.Tolerations...)
	}
	return true
}
