package kube

import (
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A patch is laid over one object of a change. It is always in the API's form,
// so one remedy serves a resource, a chart and plain YAML alike.
type patch struct {
	change *plan.Change
	index  int
	fields plan.Value
}

// patchAttribute carries a patch in the attributes of an edited change.
func patchAttribute(index int) string { return "tffit patch " + strconv.Itoa(index) }

func (o *object) applyPatches(trial *patch) {
	fields := o.After.Get(patchAttribute(o.index))
	if trial != nil && trial.change == o.Change && trial.index == o.index {
		fields = trial.fields
	}
	(&decoder{}).decode(fields, reflect.ValueOf(o.typed).Elem())
}

// at nests a value under a dotted path.
func at(path string, value any) plan.Value {
	for _, name := range slices.Backward(strings.Split(path, ".")) {
		value = map[string]any{name: value}
	}
	return plan.ValueOf(value)
}

func (o *object) remedy(kindName, summary string, fields plan.Value) model.Remedy {
	return model.Remedy{
		Suggestion: report.Suggestion{Kind: kindName, Summary: summary, Resource: o.Address.Resource().String()},
		Edit: func(change *plan.Change) plan.Value {
			if change != o.Change {
				return change.After
			}
			return change.After.With(patchAttribute(o.index), fields)
		},
	}
}

// fewerReplicas offers, for each workload, the most replicas at which nothing is found.
func (t *target) fewerReplicas(workloads []*workload) (remedies []model.Remedy) {
	const mostSearches = 4
	for _, w := range workloads[:min(len(workloads), mostSearches)] {
		if !slices.Contains([]string{"Deployment", "StatefulSet", "ReplicaSet", "ReplicationController"}, w.kind) {
			continue
		}
		fields := func(replicas int) plan.Value { return at("spec.replicas", float64(replicas)) }
		most := sort.Search(w.replicas-1, func(below int) bool {
			trial := &model.Check{Apply: t.check.Apply, Snapshot: t.check.Snapshot, Brief: true, Hasty: true}
			check(trial, &patch{w.Change, w.index, fields(below + 1)})
			return len(trial.Gaps) > len(t.check.Gaps) || slices.ContainsFunc(trial.Findings, func(f *model.Finding) bool {
				return f.Severity != report.SeverityNote && (f.Cause == model.Shortage || slices.Contains(f.About, w.Instance))
			})
		})
		// The search is hasty, so the adviser may have to settle for a little less.
		for replicas := most; replicas > max(most-3, 0); replicas-- {
			remedy := w.remedy("reduce-replicas", fmt.Sprintf("Use %s of %s instead of %d", model.Count(replicas, "replica"), w.id(), w.replicas), fields(replicas))
			remedy.Suggestion.Count = &replicas
			if ended := min(len(w.pods), w.replicas) - replicas; ended > 0 {
				remedy.Suggestion.Destroys = []string{fmt.Sprintf("%s of %s", model.Count(ended, "pod"), w.id())}
			}
			remedies = append(remedies, remedy)
		}
	}
	return remedies
}

// tolerations offers each set of taints that alone keeps the pod off some node.
func (sc *scheduler) tolerations(w *workload) (remedies []model.Remedy) {
	const mostOffers = 4
	for _, n := range sc.bins {
		taints := n.untolerated(w.pod)
		if len(taints) == 0 || !n.selectedBy(w.pod, false) || slices.ContainsFunc(taints, ofCondition) || len(remedies) == mostOffers {
			continue
		}
		remedy := w.tolerating(taints)
		remedy.Suggestion.Detail = append(remedy.Suggestion.Detail, "The taint may be there to keep such pods off: ask whoever runs the node.")
		if !slices.ContainsFunc(remedies, func(r model.Remedy) bool { return r.Suggestion.Summary == remedy.Suggestion.Summary }) {
			remedies = append(remedies, remedy)
		}
	}
	return remedies
}

func (w *workload) tolerating(taints []corev1.Taint) model.Remedy {
	var names, written []string
	var tolerations []any
	for _, taint := range taints {
		if slices.Contains(names, taint.ToString()) {
			continue
		}
		form := "tolerations: [{key: %q, value: %q, effect: %q}]"
		if w.blocks {
			form = "In the pod's spec, a toleration block with key = %q, value = %q and effect = %q."
		}
		names, written = append(names, taint.ToString()), append(written, fmt.Sprintf(form, taint.Key, taint.Value, taint.Effect))
		tolerations = append(tolerations, map[string]any{"key": taint.Key, "value": taint.Value, "effect": string(taint.Effect)})
	}
	path := "spec.template.spec.tolerations"
	switch w.kind {
	case "Pod":
		path = "spec.tolerations"
	case "CronJob":
		path = "spec.jobTemplate." + path
	}
	remedy := w.remedy("add-toleration", fmt.Sprintf("Let %s tolerate %s", w.id(), model.List(names)), at(path, tolerations))
	remedy.Suggestion.Detail = written
	return remedy
}

// gentlerRollouts offers the strategies that need less room, least disruptive first.
func (w *workload) gentlerRollouts() (remedies []model.Remedy) {
	if w.replicas > 1 {
		remedy := w.remedy("set-field", fmt.Sprintf("Set strategy.rollingUpdate.maxUnavailable to 1 on %s", w.id()), at("spec.strategy.rollingUpdate.maxUnavailable", 1.0))
		remedy.Suggestion.Detail = []string{"It then runs one pod short during an update."}
		remedies = append(remedies, remedy)
	}
	remedy := w.remedy("set-field", fmt.Sprintf("Set strategy.type to Recreate on %s", w.id()), at("spec.strategy.type", "Recreate"))
	remedy.Suggestion.Detail = []string{"The old pods then end before the new ones start, so each update has downtime."}
	return append(remedies, remedy)
}
