package kube

import (
	"cmp"
	"reflect"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"
	schedulingv1 "k8s.io/api/scheduling/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A kind is a kind of object that bears on scheduling.
type kind struct {
	group, list string
	typed       reflect.Type
	role        role
}

type role int

const (
	clusterWide role = iota
	namespaced
	makesClaim
	makesPods
)

var kinds = map[string]kind{
	"Pod":                   {"", "pods", reflect.TypeFor[corev1.Pod](), makesPods},
	"ReplicationController": {"", "replicationcontrollers", reflect.TypeFor[corev1.ReplicationController](), makesPods},
	"Deployment":            {"apps", "deployments", reflect.TypeFor[appsv1.Deployment](), makesPods},
	"ReplicaSet":            {"apps", "replicasets", reflect.TypeFor[appsv1.ReplicaSet](), makesPods},
	"StatefulSet":           {"apps", "statefulsets", reflect.TypeFor[appsv1.StatefulSet](), makesPods},
	"DaemonSet":             {"apps", "daemonsets", reflect.TypeFor[appsv1.DaemonSet](), makesPods},
	"Job":                   {"batch", "jobs", reflect.TypeFor[batchv1.Job](), makesPods},
	"CronJob":               {"batch", "cronjobs", reflect.TypeFor[batchv1.CronJob](), makesPods},
	"PersistentVolumeClaim": {"", "persistentvolumeclaims", reflect.TypeFor[corev1.PersistentVolumeClaim](), makesClaim},
	"LimitRange":            {"", "limitranges", reflect.TypeFor[corev1.LimitRange](), namespaced},
	"ResourceQuota":         {"", "resourcequotas", reflect.TypeFor[corev1.ResourceQuota](), namespaced},
	"Namespace":             {"", "namespaces", reflect.TypeFor[corev1.Namespace](), clusterWide},
	"PersistentVolume":      {"", "persistentvolumes", reflect.TypeFor[corev1.PersistentVolume](), clusterWide},
	"StorageClass":          {"storage.k8s.io", "storageclasses", reflect.TypeFor[storagev1.StorageClass](), clusterWide},
	"CSIDriver":             {"storage.k8s.io", "csidrivers", reflect.TypeFor[storagev1.CSIDriver](), clusterWide},
	"PriorityClass":         {"scheduling.k8s.io", "priorityclasses", reflect.TypeFor[schedulingv1.PriorityClass](), clusterWide},
	"RuntimeClass":          {"node.k8s.io", "runtimeclasses", reflect.TypeFor[nodev1.RuntimeClass](), clusterWide},
}

// kindOfResource turns kubernetes_stateful_set_v1 into StatefulSet, and so on.
func kindOfResource(resourceType string) string {
	name, is := strings.CutPrefix(strings.TrimSuffix(resourceType, "_v1"), "kubernetes_")
	if !is {
		return ""
	}
	name = strings.ReplaceAll(name, "_", "")
	for kindName := range kinds {
		if strings.EqualFold(kindName, name) {
			return kindName
		}
	}
	return ""
}

const (
	helmRelease = "helm_release"
	// fromYAML is the provider that package plan gives to plain YAML.
	fromYAML = "kubectl apply"
)

func isYAML(instance *model.Instance) bool { return instance.Block.Provider.Name == fromYAML }

// otherInstallers apply objects through providers whose logins are not followed.
var otherInstallers = set("kustomization_resource k8s_manifest helmfile_release_set carvel_kapp rancher2_app_v2")

func holdsManifests(resourceType string) bool {
	return resourceType == "kubernetes_manifest" || resourceType == "kubectl_manifest" || resourceType == helmRelease || otherInstallers[resourceType]
}

// An object is a Kubernetes object that an instance applies or removes.
type object struct {
	*model.Instance
	decoder
	kind string
	// index is its place among the objects that the instance applies.
	index int
	typed metav1.Object
	// previous is the object as the state has it, or nil.
	previous metav1.Object
	gone     bool
	// nameless means that only the apply will know its name.
	nameless bool
}

// id tells objects apart in one cluster.
type id struct{ kind, namespace, name string }

func (o *object) id() id { return id{o.kind, o.typed.GetNamespace(), o.typed.GetName()} }

func (i id) String() string {
	return i.kind + " " + strings.TrimPrefix(i.namespace+"/"+i.name, "/")
}

func (o *object) demands() bool { return !o.gone && kinds[o.kind].role >= makesClaim }

// sound reports whether all that bears on scheduling is known.
func (o *object) sound() bool { return len(o.unknown)+len(o.invalid) == 0 }

func newObject(instance *model.Instance, kindName string, value plan.Value, blocks bool, namespace string) *object {
	typed := reflect.New(kinds[kindName].typed)
	o := &object{Instance: instance, kind: kindName, typed: typed.Interface().(metav1.Object)}
	o.decoder = decoder{blocks: blocks, nameOf: func(unknown plan.Value) string { return linkedName(instance, unknown) }}
	o.decode(value, typed.Elem())
	if name := o.typed.GetName(); name == "" || name == unknownText {
		o.nameless = true
		o.typed.SetName("(" + instance.Address.String() + ")")
	}
	if kinds[kindName].role == clusterWide {
		o.typed.SetNamespace("")
	} else if o.typed.GetNamespace() == "" {
		o.typed.SetNamespace(namespace)
	}
	return o
}

// linkedName follows a reference such as kubernetes_namespace.app.id.
func linkedName(instance *model.Instance, unknown plan.Value) string {
	links := unknown.Links()
	if len(links) != 1 || links[0].Guessed || kindOfResource(links[0].Address.Type) == "" {
		return ""
	}
	target, _ := instance.Linked(unknown, links[0].Address.Type)
	if target == nil {
		return ""
	}
	return cmp.Or(target.After.Get("metadata").First().Get("name").Text(), "("+target.Address.String()+")")
}

// newListed returns an empty item of a list in the snapshot.
func newListed(resource string) metav1.Object {
	for _, k := range kinds {
		if k.list == resource {
			return reflect.New(k.typed).Interface().(metav1.Object)
		}
	}
	if resource == "csinodes" {
		return &storagev1.CSINode{}
	}
	return &corev1.Node{}
}
