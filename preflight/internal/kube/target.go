package kube

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"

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
	// unseen names what the plan installs in ways that cannot be read.
	unseen []string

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
	var unseen []string
	for _, d := range deliveries(c.Apply) {
		for _, instance := range d.hidden {
			reportHidden(c, instance, d.hiddenCause[instance])
			unseen = append(unseen, instance.Address.String())
		}
		found := c.Snapshot.FindKubernetes(d.query.Selector)
		if d.planned != nil {
			found = &cloud.Kubernetes{Name: d.planned.Address.String()}
		}
		at := slices.IndexFunc(list, func(t *target) bool { return t.planned == d.planned && (d.planned != nil || t.Kubernetes == found) })
		if at < 0 {
			at, list = len(list), append(list, &target{
				Kubernetes: found, check: c, planned: d.planned,
				applied: map[id]*object{}, removed: map[id]*object{}, owners: map[metav1.Object]*object{},
			})
		}
		for _, o := range d.objects {
			list[at].add(o, trial)
		}
		if d.assumption != "" && d.demands() {
			c.Assume(d.assumption)
		}
	}
	for _, instance := range c.Instances {
		if instance.Is("aws_eks_addon") && instance.Action.Creates() {
			unseen = append(unseen, instance.Address.String())
		}
	}
	for _, t := range list {
		t.unseen = unseen
	}
	return slices.DeleteFunc(list, func(t *target) bool { return len(t.takers()) == 0 })
}

func reportHidden(c *model.Check, instance *model.Instance, argument string) {
	if !instance.Is(helmRelease) {
		c.Unknown(model.PodUnschedulable, instance, argument)
		return
	}
	c.Unchecked(model.NotModelled, fmt.Sprintf("the plan does not hold the manifest of %s", instance.Address.Resource()),
		"turn on the helm provider's manifest experiment, or run `helm template ... | tffit check -`", instance)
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
	return true
}

// readable reports whether the lists were read, and else leaves the rule unchecked.
func (t *target) readable(rule string, about *model.Instance, keys ...string) bool {
	all := true
	for _, key := range keys {
		if section := t.Lists[key]; t.planned == nil && (!section.OK() || !t.intact(key)) {
			resource, namespace, _ := strings.Cut(key, "/")
			cure := "check again"
			if section.Status == cloud.Denied {
				cure = fmt.Sprintf("let this identity list %s; docs/kubernetes.md has the role", resource)
			} else if section.Status != cloud.Failed {
				cure = model.RetakeCure
			}
			if namespace != "" {
				resource += " of namespace " + namespace
			}
			t.check.Unchecked(rule, fmt.Sprintf("the %s could not be listed: %s", resource, cmp.Or(section.Why(), "the snapshot is damaged")), cure, about)
			all = false
		}
	}
	return all
}

// A decodedList is kept between checks, since advice checks many times over
// and a large cluster's pods are slow to decode. It is read-only.
type decodedList struct {
	source  []byte
	objects []metav1.Object
	intact  bool
}

var decodedLists sync.Map

func (t *target) decoded(key string) *decodedList {
	source := t.Lists[key].Data
	if known, ok := decodedLists.Load(key); ok && bytes.Equal(known.(*decodedList).source, source) {
		return known.(*decodedList)
	}
	list := &decodedList{source: bytes.Clone(source)}
	resource, _, _ := strings.Cut(key, "/")
	var items []json.RawMessage
	list.intact = json.Unmarshal(source, &items) == nil
	for _, item := range items {
		typed := newListed(resource)
		list.intact = json.Unmarshal(item, typed) == nil && list.intact
		list.objects = append(list.objects, typed)
	}
	decodedLists.Store(key, list)
	return list
}

func (t *target) intact(key string) bool { return t.decoded(key).intact }

// live returns the cluster's objects of one list, or none if it was not read.
func live[T metav1.Object](t *target, key string) (objects []T) {
	for _, typed := range t.decoded(key).objects {
		objects = append(objects, typed.(T))
	}
	return objects
}

// eventual returns the objects of a kind that there will be after the apply.
// Those of the plan may be unsound.
func eventual[T metav1.Object](t *target, kindName, namespace string) (objects []T) {
	for _, typed := range live[T](t, strings.TrimSuffix(kinds[kindName].list+"/"+namespace, "/")) {
		if key := (id{kindName, typed.GetNamespace(), typed.GetName()}); t.applied[key] == nil && t.removed[key] == nil {
			objects = append(objects, typed)
		}
	}
	for _, o := range t.objects {
		if !o.gone && o.kind == kindName && (namespace == "" || o.typed.GetNamespace() == namespace) {
			objects = append(objects, o.typed.(T))
		}
	}
	return objects
}

func (t *target) sound(typed metav1.Object) bool {
	return t.owners[typed] == nil || t.owners[typed].sound()
}

func named[T metav1.Object](objects []T, name string) (found T) {
	if at := slices.IndexFunc(objects, func(o T) bool { return o.GetName() == name }); at >= 0 {
		found = objects[at]
	}
	return found
}

// mayBring says why something that is missing could be there after all, or "".
func (t *target) mayBring() string {
	switch {
	case t.planned != nil:
		return "the new cluster may come with it"
	case len(t.unseen) > 0:
		return model.List(t.unseen) + " may install it"
	}
	return ""
}

const laterCure = "apply that first with -target, then check again"
