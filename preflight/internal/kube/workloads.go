package kube

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/internal/podtemplate"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A workload is an object of the plan that makes pods.
type workload struct {
	*object
	// pod is one of its pods, as admission leaves it.
	pod *corev1.Pod
	// replicas means nothing for a DaemonSet.
	replicas int
	// existing is the workload as the cluster has it, or nil. pods are its pods.
	existing metav1.Object
	pods     []*corev1.Pod
	// rolls means that the existing pods will be replaced.
	rolls bool
	// unplaced means that its pods are not for the scheduler's rules to judge.
	unplaced bool
	// mounts holds the claims of each replica. It is empty if there are none.
	mounts [][]*claim
}

// More replicas than this are not told apart.
const mostReplicas = 10_000

func templateOf(typed metav1.Object) *corev1.PodTemplateSpec {
	switch o := typed.(type) {
	case *corev1.Pod:
		return &corev1.PodTemplateSpec{ObjectMeta: o.ObjectMeta, Spec: o.Spec}
	case *corev1.ReplicationController:
		return ptr.To(ptr.Deref(o.Spec.Template, corev1.PodTemplateSpec{}))
	case *appsv1.Deployment:
		return &o.Spec.Template
	case *appsv1.ReplicaSet:
		return &o.Spec.Template
	case *appsv1.StatefulSet:
		return &o.Spec.Template
	case *appsv1.DaemonSet:
		return &o.Spec.Template
	case *batchv1.Job:
		return &o.Spec.Template
	case *batchv1.CronJob:
		return &o.Spec.JobTemplate.Spec.Template
	}
	return nil
}

func claimTemplatesOf(typed metav1.Object) []corev1.PersistentVolumeClaim {
	if statefulSet, is := typed.(*appsv1.StatefulSet); is {
		return statefulSet.Spec.VolumeClaimTemplates
	}
	return nil
}

// replicasOf returns nil where the object leaves the number as it is.
func replicasOf(typed metav1.Object) *int32 {
	atOnce := func(job batchv1.JobSpec, suspend *bool) *int32 {
		if ptr.Deref(suspend, false) {
			return ptr.To[int32](0)
		}
		parallelism := ptr.Deref(job.Parallelism, 1)
		return ptr.To(min(parallelism, ptr.Deref(job.Completions, parallelism)))
	}
	switch o := typed.(type) {
	case *corev1.ReplicationController:
		return o.Spec.Replicas
	case *appsv1.Deployment:
		return o.Spec.Replicas
	case *appsv1.ReplicaSet:
		return o.Spec.Replicas
	case *appsv1.StatefulSet:
		return o.Spec.Replicas
	case *batchv1.Job:
		return atOnce(o.Spec, o.Spec.Suspend)
	case *batchv1.CronJob:
		return atOnce(o.Spec.JobTemplate.Spec, o.Spec.Suspend)
	}
	return nil
}

// ownerOf returns the workload that a pod belongs to, which may be the pod itself.
func ownerOf(pod *corev1.Pod) id {
	if len(pod.OwnerReferences) == 0 {
		return id{"Pod", pod.Namespace, pod.Name}
	}
	owner := pod.OwnerReferences[0]
	if name, is := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); is && owner.Kind == "ReplicaSet" {
		return id{"Deployment", pod.Namespace, name}
	}
	return id{owner.Kind, pod.Namespace, owner.Name}
}

func (t *target) readWorkloads() {
	t.leaving, t.mayLeave = map[*corev1.Pod]bool{}, map[*corev1.Pod]string{}
	podsOf := map[id][]*corev1.Pod{}
	for _, pod := range live[*corev1.Pod](t, "pods") {
		owner := ownerOf(pod)
		switch applied := t.applied[owner]; {
		case t.removed[owner] != nil && !t.removedLate(t.removed[owner]):
			t.leaving[pod] = true
		case t.removed[owner] != nil:
			t.mayLeave[pod] = fmt.Sprintf("%s goes only after the new pods are made", owner)
		case pod.DeletionTimestamp != nil:
			t.mayLeave[pod] = "some pods are terminating"
		case applied != nil && !applied.sound():
			t.mayLeave[pod] = fmt.Sprintf("%s may give up room", owner)
		case applied == nil && t.unseen.mayVacate(pod.Namespace) != "":
			t.mayLeave[pod] = t.unseen.mayVacate(pod.Namespace)
		default:
			if podsOf[owner] = append(podsOf[owner], pod); owner.kind == "Job" {
				t.mayLeave[pod] = "the pods of running Jobs will end"
			}
		}
	}
	for _, o := range t.objects {
		if o.gone || kinds[o.kind].role != makesPods || !o.sound() {
			continue
		}
		if w := t.newWorkload(o, podsOf[o.id()]); w != nil && t.admit(w) {
			t.workloads = append(t.workloads, w)
		} else {
			t.leaveOpen(o, podsOf[o.id()])
		}
	}
}

// leaveOpen marks the pods of a workload that is not judged, and so may shrink.
func (t *target) leaveOpen(o *object, pods []*corev1.Pod) {
	for _, pod := range pods {
		t.mayLeave[pod] = cmp.Or(t.mayLeave[pod], fmt.Sprintf("%s may give up room", o.id()))
	}
}

// removedLate reports whether the removal waits for a workload to be applied.
func (t *target) removedLate(gone *object) bool {
	if !gone.Action.Destroys() {
		return false
	}
	if t.waitsFor == nil {
		t.waitsFor = map[*object]bool{}
	}
	late, known := t.waitsFor[gone]
	if !known {
		earlier := t.check.Graph.Ancestors(gone.Free)
		late = slices.ContainsFunc(t.objects, func(o *object) bool { return o.demands() && earlier[o.Take] })
		t.waitsFor[gone] = late
	}
	return late
}

func (t *target) newWorkload(o *object, pods []*corev1.Pod) *workload {
	w, key := &workload{object: o, pods: pods, replicas: 1}, o.id()
	if list := liveListOf(key); list != "" && t.removed[key] == nil {
		if !t.readable(model.PodUnschedulable, o.Instance, list) {
			return nil
		}
		for _, existing := range live[metav1.Object](t, list) {
			if existing.GetName() == key.name && existing.GetNamespace() == key.namespace {
				w.existing = existing
			}
		}
	}
	if w.existing != nil && o.kind == "Job" {
		if o.typed.GetAnnotations()[helmHook] == "" || !mayBeChart(o.Instance) {
			return nil // A Job that exists is not run again, unless helm deletes it first.
		}
		w.existing, w.pods = nil, nil
	}
	if replicas := replicasOf(o.typed); replicas != nil {
		w.replicas = int(*replicas)
	} else if w.existing != nil {
		w.replicas = int(ptr.Deref(replicasOf(w.existing), 1))
	}
	if w.replicas > 0 {
		w.replicas = max(w.replicas, t.leastReplicas(o))
	}
	if w.replicas > mostReplicas {
		t.check.Unchecked(model.PodUnschedulable, fmt.Sprintf("only %d of the %d replicas of %s were judged", mostReplicas, w.replicas, key), "ask for fewer", o.Instance)
		w.replicas = mostReplicas
	}
	template := templateOf(o.typed)
	w.pod, w.rolls = podOf(template, key.namespace), w.willRoll(template)
	if o.kind == "Deployment" {
		// Rules with matchLabelKeys tell the new pods from the old by this label.
		const hash = appsv1.DefaultDeploymentUniqueLabelKey
		if w.pod.Labels[hash] = "new"; !w.rolls && len(pods) > 0 {
			w.pod.Labels[hash] = pods[0].Labels[hash]
		}
	}
	if o.kind == "Job" {
		w.pod.Labels["job-name"], w.pod.Labels[batchv1.JobNameLabel] = key.name, key.name
	}
	return w
}

func podOf(template *corev1.PodTemplateSpec, namespace string) *corev1.Pod {
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Labels: map[string]string{}}, Spec: *template.Spec.DeepCopy()}
	maps.Copy(pod.Labels, template.Labels)
	return pod
}

func (w *workload) willRoll(template *corev1.PodTemplateSpec) bool {
	if w.existing == nil {
		return false
	}
	switch o := w.typed.(type) {
	case *appsv1.Deployment:
		if o.Spec.Paused {
			return false
		}
	case *appsv1.StatefulSet:
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteStatefulSetStrategyType {
			return false
		}
	case *appsv1.DaemonSet:
		if o.Spec.UpdateStrategy.Type == appsv1.OnDeleteDaemonSetStrategyType {
			return false
		}
	default:
		return false
	}
	// The digest leaves this out, because it survives an apply that lacks it.
	const restartedAt = "kubectl.kubernetes.io/restartedAt"
	if stamp := template.Annotations[restartedAt]; stamp != "" && w.previous != nil && stamp != templateOf(w.previous).Annotations[restartedAt] {
		return true
	}
	digest := podtemplate.Digest(template)
	return digest != templateOf(w.existing).Annotations[podtemplate.Annotation] &&
		(w.previous == nil || digest != podtemplate.Digest(templateOf(w.previous)))
}

// ordinalOf returns which of a StatefulSet's replicas a pod is, counting from 0.
func (w *workload) ordinalOf(pod *corev1.Pod) int {
	ordinal, _ := strconv.Atoi(pod.Name[strings.LastIndex(pod.Name, "-")+1:])
	return ordinal - w.firstOrdinal()
}

func (w *workload) firstOrdinal() int {
	if statefulSet, is := w.typed.(*appsv1.StatefulSet); is && statefulSet.Spec.Ordinals != nil {
		return int(statefulSet.Spec.Ordinals.Start)
	}
	return 0
}

// ends reports whether its pods give their room back by themselves.
func (w *workload) ends() bool { return w.kind == "Job" || w.kind == "CronJob" }

func (w *workload) mountsOf(replica int) []*claim {
	if replica < len(w.mounts) {
		return w.mounts[replica]
	}
	return nil
}
