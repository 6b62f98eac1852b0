package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A target is one cluster, with what the plans ask of it.
type target struct {
	// Kubernetes is nil if the snapshot lacks the cluster.
	*cloud.Kubernetes
	check *model.Check
	// planned, if not nil, creates the cluster, which then holds nothing.
	planned *model.Instance
	objects []*object
	// applied and removed index objects, and owners maps what they decode to back to them.
	applied, removed map[id]*object
	owners           map[metav1.Object]*object
	bystanders       []*bystander
	unseen           unseen

	workloads []*workload
	// leaving holds the pods of the workloads that the plan removes, and
	// mayLeave those whose fate cannot be told, with the reason.
	leaving  map[*corev1.Pod]bool
	mayLeave map[*corev1.Pod]string
	waitsFor map[*object]bool

	// known holds what each pod takes, which many placings ask.
	known         map[*corev1.Pod]*resident
	nodePools     []*pool
	plannedScaler autoscaler
	storage
}

// targets sorts the plans' objects by cluster, leaving out the clusters from
// which they take nothing.
func targets(c *model.Check, trial *patch) (list []*target) {
	all := deliveries(c.Apply)
	unseen := readUnseen(c, all)
	for _, d := range all {
		found := c.Snapshot.FindKubernetes(d.query.Selector)
		if d.planned != nil {
			found = &cloud.Kubernetes{Name: d.planned.Address.String()}
		}
		at := slices.IndexFunc(list, func(t *target) bool { return t.planned == d.planned && (d.planned != nil || t.Kubernetes == found) })
		if at < 0 {
			at, list = len(list), append(list, &target{
				Kubernetes: found, check: c, planned: d.planned, unseen: unseen,
				applied: map[id]*object{}, removed: map[id]*object{}, owners: map[metav1.Object]*object{},
			})
		}
		for _, o := range d.objects {
			list[at].add(o, trial)
		}
		for _, b := range d.bystanders {
			if b.namespace == "" && found != nil {
				b.namespace = cmp.Or(found.Namespace, "default")
			}
			list[at].bystanders = append(list[at].bystanders, b)
		}
		if d.assumption != "" && d.demands() {
			c.Assume(d.assumption)
		}
	}
	return slices.DeleteFunc(list, func(t *target) bool { return len(t.takers()) == 0 })
}

func (t *target) add(o *object, trial *patch) {
	if o.typed.GetNamespace() == "" && kinds[o.kind].role != clusterWide && t.Kubernetes != nil {
		o.typed.SetNamespace(cmp.Or(t.Namespace, "default"))
	}
	if o.gone {
		t.objects, t.removed[o.id()] = append(t.objects, o), o
		return
	}
	o.applyPatches(trial)
	if twin := t.applied[o.id()]; twin != nil {
		t.objects = slices.DeleteFunc(t.objects, func(other *object) bool { return other == twin })
	}
	t.objects, t.applied[o.id()], t.owners[o.typed] = append(t.objects, o), o, o
}

func (t *target) takers() (instances []*model.Instance) {
	for _, o := range t.objects {
		if o.demands() && (len(instances) == 0 || instances[len(instances)-1] != o.Instance) {
			instances = append(instances, o.Instance)
		}
	}
	return instances
}

// reachable reports whether there is a cluster to judge against, and what of
// the plan's objects cannot be judged.
func (t *target) reachable() bool {
	switch c := t.check; {
	case t.Kubernetes == nil:
		c.Unchecked(model.PodUnschedulable, "the snapshot does not hold the Kubernetes cluster", model.RetakeCure, t.takers()...)
		return false
	case t.Unreachable != "":
		c.Unchecked(model.PodUnschedulable, "the cluster was not read, because "+t.Unreachable,
			"give the provider a known host and have a kubeconfig context for that server, or check the objects as YAML", t.takers()...)
		return false
	}
	t.check.Target(report.Target{Cloud: "kubernetes", Name: t.Name})
	for _, o := range t.objects {
		if kinds[o.kind].role >= makesClaim {
			t.check.Judge(o.Instance)
		}
		rule := cmp.Or(map[string]string{
			"PersistentVolumeClaim": model.ClaimUnbound, "PersistentVolume": model.ClaimUnbound, "StorageClass": model.ClaimUnbound,
			"ResourceQuota": model.QuotaExceeded, "LimitRange": model.QuotaExceeded,
		}[o.kind], model.PodUnschedulable)
		switch {
		case o.gone:
		case len(o.invalid) > 0:
			t.check.Unchecked(rule, fmt.Sprintf("%s of %s is not valid", strings.TrimSuffix(o.invalid[0], "."), o.id()),
				"correct it, or the API server will refuse the object", o.Instance)
		case len(o.unknown) > 0:
			t.check.Unknown(rule, o.Instance, o.unknown[0])
		case o.guessed:
			t.check.Assume(fmt.Sprintf("the dynamic blocks of %s set no resources; plan JSON does not show it, --config-dir would", o.Address.Block()))
		}
	}
	for _, gap := range t.unseen.narrowing {
		t.check.Unchecked(model.PlanIncomplete, gap.Reason, gap.Cure)
	}
	if _, editor := t.nodeEdits(); editor != nil {
		t.check.Unknown(model.PodUnschedulable, editor, "the change to a node")
	}
	return true
}
