package model

import (
	"reflect"
	"slices"

	"github.com/tffit/tffit/plan"
)

// Changed reports whether an update gives the attribute a new value.
func (i *Instance) Changed(name string) bool {
	after := i.After.Get(name)
	return i.Action == plan.Update && !after.Unset() && (after.Pending() || after.Text() != i.Before.Get(name).Text())
}

// Reshapes reports whether an update changes more than tags and labels.
func (i *Instance) Reshapes() bool {
	cosmetic := []string{"tags", "tags_all", "labels", "terraform_labels", "effective_labels"}
	return i.Action == plan.Update && slices.ContainsFunc(i.After.Keys(), func(name string) bool {
		return !slices.Contains(cosmetic, name) && Differs(i.Before.Get(name), i.After.Get(name))
	})
}

// Differs reports whether an update sets an argument or a block to something new.
func Differs(before, after plan.Value) bool {
	switch items := after.Items(); {
	case after.Unset():
		return false
	case len(after.Keys()) > 0:
		return slices.ContainsFunc(after.Keys(), func(key string) bool { return Differs(before.Get(key), after.Get(key)) })
	case len(items) > 0 && len(items) == len(before.Items()):
		for i, old := range before.Items() {
			if Differs(old, items[i]) {
				return true
			}
		}
		return false
	case after.Text() != "":
		return before.Text() != after.Text()
	}
	return after.Pending() || !reflect.DeepEqual(before.Items(), after.Items())
}
