package kube

import (
	"cmp"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A bystander is an object of a kind that is not modelled. It may still count
// against a quota, scale a workload, change a node, or make pods of its own.
type bystander struct {
	*model.Instance
	// kind is in lower case.
	kind, namespace string
	value           plan.Value
	// blocks is as in decoder.
	blocks, gone bool
}

var versionSuffix = regexp.MustCompile(`_v\d\w*$`)

// resourceBystander returns nil unless the instance is a typed resource of the provider.
func resourceBystander(instance *model.Instance, attributes plan.Value) *bystander {
	name, is := strings.CutPrefix(instance.Address.Type, "kubernetes_")
	if !is || name == "manifest" {
		return nil
	}
	return newBystander(instance, strings.ReplaceAll(versionSuffix.ReplaceAllString(name, ""), "_", ""), attributes, true, "default")
}

func newBystander(instance *model.Instance, kindName string, value plan.Value, blocks bool, namespace string) *bystander {
	b := &bystander{Instance: instance, kind: strings.ToLower(kindName), value: value, blocks: blocks}
	own := b.get("metadata.namespace")
	b.namespace = cmp.Or(own.Text(), linkedName(instance, own), namespace)
	return b
}

var capital = regexp.MustCompile(`[A-Z]`)

// get follows a path of the API's names.
func (b *bystander) get(path string) plan.Value {
	value := b.value
	for i, name := range strings.Split(path, ".") {
		if b.blocks {
			if name = strings.ToLower(capital.ReplaceAllString(name, "_$0")); i > 0 {
				value = blockOf(value)
			}
		}
		value = value.Get(name)
	}
	return value
}

func (b *bystander) makesPods() bool {
	return !b.gone && len(b.get("spec.template.spec.containers").Items()) > 0
}

// leastReplicas returns what the plan's HorizontalPodAutoscalers scale a workload up to.
func (t *target) leastReplicas(o *object) (least int) {
	for _, b := range t.bystanders {
		if b.gone || b.kind != "horizontalpodautoscaler" || b.get("spec.scaleTargetRef.kind").Text() != o.kind {
			continue
		}
		name, replicas := b.get("spec.scaleTargetRef.name"), b.get("spec.minReplicas")
		if (id{o.kind, b.namespace, cmp.Or(name.Text(), linkedName(b.Instance, name))}) != o.id() {
			continue
		}
		if replicas.Pending() {
			t.check.Unknown(model.PodUnschedulable, b.Instance, "spec.minReplicas")
		}
		number, _ := replicas.Int()
		least = max(least, int(number))
	}
	return least
}

// A nodeEdit is the labels and taints that a bystander puts on one node, or takes off it.
type nodeEdit struct {
	*bystander
	node corev1.Node
}

// nodeEdits returns those that are known, removals first, and a resource whose edit is not.
func (t *target) nodeEdits() (edits []nodeEdit, unknown *model.Instance) {
	for _, b := range t.bystanders {
		edit, d := nodeEdit{bystander: b}, decoder{blocks: b.blocks, nameOf: func(plan.Value) string { return "" }}
		switch {
		case b.kind == "node":
			d.decode(b.value, reflect.ValueOf(&edit.node).Elem())
		case b.Is("kubernetes_labels") && b.get("kind").Text() == "Node":
			d.decode(b.get("labels"), reflect.ValueOf(&edit.node.Labels).Elem(), "nodeLabels")
		case b.Is("kubernetes_node_taint"):
			d.decode(b.get("taint"), reflect.ValueOf(&edit.node.Spec.Taints).Elem(), "taint")
		default:
			continue
		}
		switch edit.node.Name = b.get("metadata.name").Text(); {
		case edit.node.Name == "" || len(d.unknown) > 0:
			unknown = b.Instance
		case b.gone:
			edits = slices.Insert(edits, 0, edit)
		default:
			edits = append(edits, edit)
		}
	}
	return edits, unknown
}

func (e nodeEdit) applyTo(n *corev1.Node) *corev1.Node {
	if n.Name != e.node.Name {
		return n
	}
	n = n.DeepCopy()
	n.Spec.Taints = slices.DeleteFunc(n.Spec.Taints, func(taint corev1.Taint) bool {
		return slices.ContainsFunc(e.node.Spec.Taints, func(own corev1.Taint) bool { return own.MatchTaint(&taint) })
	})
	if e.gone {
		maps.DeleteFunc(n.Labels, func(key, _ string) bool { return labels.Set(e.node.Labels).Has(key) })
		return n
	}
	n.Labels, n.Spec.Taints = labels.Merge(n.Labels, e.node.Labels), append(n.Spec.Taints, e.node.Spec.Taints...)
	n.Spec.Unschedulable = n.Spec.Unschedulable || e.node.Spec.Unschedulable
	return n
}
