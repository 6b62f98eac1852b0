package datasource

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
)

// A value is a data source's arguments, or a part of them. A search is run only with
// arguments that are all known, so a zero result means that one is left out.
type value struct{ plan.Value }

func (v value) get(name string) value { return value{v.Get(name)} }

func (v value) text() string {
	text, _ := v.AsText()
	return text
}

func (v value) isTrue() bool { return v.text() == "true" }

func (v value) number() int64 {
	number, _ := v.Int()
	return number
}

func (v value) keys() []string {
	keys, _ := v.AsKeys()
	return keys
}

func (v value) items() (items []value) {
	list, _ := v.AsList()
	for _, item := range list {
		items = append(items, value{item})
	}
	return items
}

// criteria lists the arguments that narrow a search. The provider takes zero and an
// empty collection as not given.
func (v value) criteria() []string {
	return slices.DeleteFunc(v.keys(), func(name string) bool {
		argument := v.get(name)
		isText := name == "name" || strings.HasSuffix(name, "_id")
		empty := argument.text() == "" && len(argument.items()) == 0 && len(argument.keys()) == 0
		return empty || argument.text() == "0" && !isText || name == "region" || name == "timeouts"
	})
}

// String gives the criteria as they would be written.
func (v value) String() string {
	var parts []string
	for _, name := range v.criteria() {
		if name == "most_recent" || name == "sort" || name == "hidden" {
			continue
		}
		argument := v.get(name)
		if argument.text() != "" {
			parts = append(parts, fmt.Sprintf("%s = %q", name, argument.text()))
		}
		for _, item := range argument.items() {
			parts = append(parts, fmt.Sprintf("%s has %q", name, item.text()))
		}
		for _, key := range argument.keys() {
			parts = append(parts, fmt.Sprintf("%s.%s = %q", name, key, argument.get(key).text()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "an empty search")
}
