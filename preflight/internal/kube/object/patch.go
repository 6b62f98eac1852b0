package object

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// A Patch is laid over one object of a change. It is always in the API's form, so one
// remedy serves a resource, a chart and plain YAML alike.
type Patch struct {
	object *Object
	fields plan.Value
}

// Patch returns a patch that sets the field at a dotted path, or appends to its list.
func (o *Object) Patch(path string, value any) *Patch {
	for _, name := range slices.Backward(strings.Split(path, ".")) {
		value = map[string]any{name: value}
	}
	return &Patch{object: o, fields: plan.ValueOf(value)}
}

// patchAttribute carries a patch in the attributes of an edited change.
func (o *Object) patchAttribute() string { return "tffit patch " + strconv.Itoa(o.index) }

// ApplyPatch lays over the object the patch that its change carries, or the trial if
// that is for it. The trial may be nil.
func (o *Object) ApplyPatch(trial *Patch) {
	fields := o.After.Get(o.patchAttribute())
	if trial != nil && trial.object.Change == o.Change && trial.object.index == o.index {
		fields = trial.fields
	}
	(&decoder{}).decode(fields, reflect.ValueOf(o.Typed).Elem())
}

// Remedy offers the patch. Kind and summary are as in report.Suggestion.
func (p *Patch) Remedy(kind, summary string, detail ...string) rule.Remedy {
	o := p.object
	return rule.Remedy{
		Suggestion: report.Suggestion{Kind: kind, Summary: summary, Resource: o.Address.Resource().String(), Detail: detail},
		Edit: func(change *plan.Change) plan.Value {
			if change != o.Change {
				return change.After
			}
			return change.After.With(o.patchAttribute(), p.fields)
		},
	}
}
