package kube

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notFound = model.Rule{Name: model.NotFound, Doc: `
A pod names a PriorityClass or a RuntimeClass that neither the cluster nor the
plan has: its workload is accepted, and no pod is ever made. Or a workload or a
claim is for a namespace that does not exist. For YAML that is unchecked, since
helm's --create-namespace would cure it.`}

var nameInUse = model.Rule{Name: model.NameInUse, Doc: `
The kubernetes provider creates a workload or a claim that the cluster has
already, and the state has not. The API server refuses that. YAML, kubectl_manifest
and helm_release are taken to update what exists.`}

func (t *target) checkNames() {
	for _, o := range t.objects {
		if o.demands() && o.sound() {
			t.checkNamespace(o)
			t.checkNameIsFree(o)
		}
	}
}

func (t *target) checkNamespace(o *object) {
	name := o.typed.GetNamespace()
	if name == "default" || name == "kube-system" || slices.ContainsFunc(t.objects, func(other *object) bool {
		return other.Is(helmRelease) && other.After.Get("namespace").Text() == name && other.After.Get("create_namespace").True()
	}) || !t.readable(model.NotFound, o.Instance, "namespaces") {
		return
	}
	namespace := named(eventual[*corev1.Namespace](t, "Namespace", ""), name)
	switch {
	case namespace != nil && namespace.DeletionTimestamp != nil:
		t.check.Refuse(o.Instance, model.Refusal{
			Rule: model.NotFound, Summary: fmt.Sprintf("the namespace %s is being deleted", name),
			Error: "unable to create new content in namespace " + name, Fix: "Wait until it is gone, and create it again.",
		})
	case namespace != nil:
	case isYAML(o.Instance):
		t.check.Unchecked(model.NotFound, fmt.Sprintf("the namespace %s does not exist", name),
			"create it; if helm will, with --create-namespace, pass --allow-unchecked "+model.NotFound, o.Instance)
	default:
		t.missing(o, "Namespace", name)
	}
}

// missing reports an object that does not exist, and returns false.
func (t *target) missing(by *object, kindName, name string) bool {
	summary := fmt.Sprintf("%s names the %s %q, which does not exist", by.id(), kindName, name)
	if doubt := t.mayBring(kindName); doubt != "" {
		t.check.Unchecked(model.NotFound, summary+", but "+doubt, laterCure, by.Instance)
	} else {
		t.check.Refuse(by.Instance, model.Refusal{Rule: model.NotFound, Summary: summary, Fix: "Create it, or correct the name."})
	}
	return false
}

func (t *target) checkNameIsFree(o *object) {
	key := o.id()
	if o.Action != plan.Create || !o.blocks && !o.Is("kubernetes_manifest") || o.StateInDoubt() || t.removed[key] != nil || key.kind == "CronJob" {
		return
	}
	if slices.ContainsFunc(live[metav1.Object](t, liveListOf(key)), func(existing metav1.Object) bool {
		return existing.GetNamespace() == key.namespace && existing.GetName() == key.name && existing.GetDeletionTimestamp() == nil
	}) {
		t.check.Refuse(o.Instance, model.Refusal{
			Rule: model.NameInUse, Summary: fmt.Sprintf("%s exists, but is not in the state", key),
			Error: fmt.Sprintf("%s %q already exists", kinds[key.kind].list, key.name), Fix: "Import it, or choose another name.",
		})
	}
}
