package apply

import (
	"slices"

	"github.com/tffit/tffit/plan"
)

// Changed reports whether an update gives the argument a new value, or may.
func (i *Instance) Changed(name string) bool {
	return i.Action == plan.Update && Differs(i.Before.Get(name), i.After.Get(name))
}

var cosmetic = []string{"tags", "tags_all", "labels", "terraform_labels", "effective_labels"}

// Reshapes reports whether an update changes more than tags and labels, or may.
func (i *Instance) Reshapes() bool {
	if i.Action != plan.Update {
		return false
	}
	names, known := i.After.AsKeys()
	return !known || slices.ContainsFunc(names, func(name string) bool {
		return !slices.Contains(cosmetic, name) && i.Changed(name)
	})
}

// Differs reports whether an update sets an argument or a block to something new.
// A value that is not known yet may, and so counts.
func Differs(before, after plan.Value) bool {
	if after.Unset() {
		return false
	}
	text, known := after.AsText()
	if !known {
		return true
	}
	old := Prior{before}
	if text != "" {
		return text != old.Text()
	}
	keys, _ := after.AsKeys()
	if len(keys) > 0 {
		return slices.ContainsFunc(keys, func(key string) bool { return Differs(before.Get(key), after.Get(key)) })
	}
	items, _ := after.AsList()
	return !slices.EqualFunc(old.Items(), items, func(was Prior, is plan.Value) bool { return !Differs(was.value, is) })
}
