package object

import (
	"reflect"
	"strings"
	"sync"
)

type structField struct {
	name  string
	index []int
}

// fieldsByType has at most an entry for each of the API's types.
var fieldsByType sync.Map

// fieldsOf is keyed by the API's names, and by the provider's with one leading
// underscore in place of the others.
func fieldsOf(t reflect.Type) map[string]structField {
	if known, is := fieldsByType.Load(t); is {
		return known.(map[string]structField)
	}
	fields := map[string]structField{}
	for i := range t.NumField() {
		field := t.Field(i)
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" && field.Anonymous {
			for spelling, inner := range fieldsOf(field.Type) {
				fields[spelling] = structField{inner.name, append([]int{i}, inner.index...)}
			}
			name = field.Name
		}
		entry := structField{name, []int{i}}
		inBlocks := "_" + strings.ToLower(name)
		fields[name] = entry
		fields[inBlocks] = entry
		switch {
		case field.Type.Kind() == reflect.Slice:
			// A block is named for one item.
			fields[strings.TrimSuffix(inBlocks, "s")] = entry
		case name == "updateStrategy":
			fields["_strategy"] = entry
		case name == "provisioner":
			fields["_storageprovisioner"] = entry
		}
	}
	fieldsByType.Store(t, fields)
	return fields
}
