package cluster

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/internal/podtemplate"
	"github.com/tffit/tffit/preflight/internal/kube/object"
)

func (w *Workload) willRoll() bool {
	if w.Existing == nil || !w.replacesItsPods() {
		return false
	}
	template := object.TemplateOf(w.Typed)
	digest := podtemplate.Digest(template)
	differs := digest != object.TemplateOf(w.Existing).Annotations[podtemplate.Annotation]
	if w.Previous == nil {
		return differs
	}
	previous := object.TemplateOf(w.Previous)
	// The digest leaves this out, because it survives an apply that lacks it.
	const restartedAt = "kubectl.kubernetes.io/restartedAt"
	stamp := template.Annotations[restartedAt]
	restarts := stamp != "" && stamp != previous.Annotations[restartedAt]
	return restarts || differs && digest != podtemplate.Digest(previous)
}

// replacesItsPods reports whether its controller acts on a new template.
func (w *Workload) replacesItsPods() bool {
	switch typed := w.Typed.(type) {
	case *appsv1.Deployment:
		return !typed.Spec.Paused
	case *appsv1.StatefulSet:
		return typed.Spec.UpdateStrategy.Type != appsv1.OnDeleteStatefulSetStrategyType
	case *appsv1.DaemonSet:
		return typed.Spec.UpdateStrategy.Type != appsv1.OnDeleteDaemonSetStrategyType
	}
	return false
}

// IsRunning reports whether a pod's containers have been started.
func IsRunning(pod *corev1.Pod) bool { return pod.Status.Phase == corev1.PodRunning }

// KeptInRollout returns how many pods a Deployment's rolling update must keep running,
// or 0 if there is no such update.
func (w *Workload) KeptInRollout() int {
	deployment, is := w.Typed.(*appsv1.Deployment)
	if !is || !w.Rolls || !slices.ContainsFunc(w.Pods, IsRunning) {
		return 0
	}
	if deployment.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType {
		return 0
	}
	bounds := ptr.Deref(deployment.Spec.Strategy.RollingUpdate, appsv1.RollingUpdateDeployment{})
	scaled := func(bound *intstr.IntOrString, roundUp bool) int {
		// One that is not valid counts as 0, and the API server refuses it anyway.
		pods, _ := intstr.GetScaledValueFromIntOrPercent(cmp.Or(bound, ptr.To(intstr.FromString("25%"))), w.Replicas, roundUp)
		return max(pods, 0)
	}
	unavailable := scaled(bounds.MaxUnavailable, false)
	if scaled(bounds.MaxSurge, true) == 0 {
		unavailable = max(unavailable, 1)
	}
	return max(w.Replicas-unavailable, 0)
}

// Surges reports whether a DaemonSet starts each new pod beside the old one.
func (w *Workload) Surges() bool {
	set, is := w.Typed.(*appsv1.DaemonSet)
	if !is || !w.Rolls {
		return false
	}
	surge := ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate, appsv1.RollingUpdateDaemonSet{}).MaxSurge
	return surge != nil && strings.TrimSuffix(surge.String(), "%") != "0"
}

// IsBelowPartition reports whether a StatefulSet's update leaves one of its pods be.
func (w *Workload) IsBelowPartition(pod *corev1.Pod) bool {
	set, is := w.Typed.(*appsv1.StatefulSet)
	if !is || set.Spec.UpdateStrategy.RollingUpdate == nil {
		return false
	}
	return w.OrdinalOf(pod) < int(ptr.Deref(set.Spec.UpdateStrategy.RollingUpdate.Partition, 0))
}

// OrdinalOf returns which of a StatefulSet's replicas a pod is, counting from 0.
func (w *Workload) OrdinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	return ordinal - w.firstOrdinal()
}

func (w *Workload) firstOrdinal() int {
	set, is := w.Typed.(*appsv1.StatefulSet)
	if !is || set.Spec.Ordinals == nil {
		return 0
	}
	return int(set.Spec.Ordinals.Start)
}
