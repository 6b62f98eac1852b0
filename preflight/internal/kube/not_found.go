package kube

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/kube/object"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var notFound = Rule{Kind: rule.NotFound, Run: eachTarget(checkReferences), Doc: `
A pod names a PriorityClass or a RuntimeClass that neither the cluster nor the
plan has: its workload is accepted, and no pod is ever made. Or a workload or a
claim is for a namespace that does not exist. For YAML that is unchecked, since
helm's --create-namespace would cure it.`}

func checkReferences(pass *rule.Pass, t *target) {
	references := t.References.Clone()
	for _, o := range t.Objects {
		if o.Demands() && o.Doubt == nil {
			namespace, _ := rule.Require(references, o.Instance, t.namespaceOf(o)).Get(rule.Aside)
			checkNotDeleted(pass, o, namespace)
		}
	}
	for user, missing := range references.Missing(pass) {
		pass.Refuse(user, rule.Refusal{Summary: missing.String(), Fix: "Create it, or correct the name.", Inherent: true})
	}
	// What a workload names is known only if the workload is.
	t.Workloads.Get(exceptMissing{pass})
}

// exceptMissing is a Reader that drops the gaps which this rule reports as findings.
type exceptMissing struct{ rule.Reader }

func (e exceptMissing) Unchecked(reason rule.Reason, about ...*apply.Instance) {
	if _, missing := reason.(rule.Missing); !missing {
		e.Reader.Unchecked(reason, about...)
	}
}

// namespaceOf gives nil for a namespace that is sure to be there without a look.
func (t *target) namespaceOf(o *object.Object) rule.Fact[*corev1.Namespace] {
	name := o.Typed.GetNamespace()
	createsIt := func(other *object.Object) bool {
		return other.Is(object.HelmRelease) && rule.Arg(other.Instance, "namespace").Surely(name) &&
			rule.Arg(other.Instance, "create_namespace").Surely("true")
	}
	return rule.Derive(func(r rule.Reader) *corev1.Namespace {
		if name == "default" || name == "kube-system" || o.Is(object.HelmRelease) && createsIt(o) {
			return nil
		}
		namespaces, complete := cluster.Eventual[*corev1.Namespace](t.Cluster, r, "")
		namespace := object.Named(namespaces, name)
		switch {
		case namespace != nil || !complete || slices.ContainsFunc(t.Objects, createsIt):
		case object.IsYAML(o.Instance):
			cure := rule.Cure{Text: "create it, unless helm will with --create-namespace", Waivable: true}
			r.Unchecked(rule.Limitation{Text: fmt.Sprintf("the namespace %s does not exist", name), CuredBy: cure})
		default:
			r.Unchecked(t.Absence("Namespace", name))
		}
		return namespace
	})
}

func checkNotDeleted(pass *rule.Pass, o *object.Object, namespace *corev1.Namespace) {
	if namespace != nil && namespace.DeletionTimestamp != nil {
		pass.Refuse(o.Instance, rule.Refusal{
			Summary: fmt.Sprintf("the namespace %s is being deleted", namespace.Name),
			Error:   "unable to create new content in namespace " + namespace.Name,
			Fix:     "Wait until it is gone, and create it again.",
		})
	}
}
