package kube

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tffit/tffit/plan"
)

// A decoder fills the API's types from a plan's values, which may be partly
// unknown. Over a filled value it merges maps and appends to lists.
type decoder struct {
	// blocks means the provider's spelling: snake case, and a list for each block.
	blocks bool
	// nameOf gives the name of the object that an unknown value refers to, or "".
	nameOf func(plan.Value) string
	// unknown and invalid hold the paths that bear on scheduling and have no usable value.
	unknown, invalid []string
	// guessed means that a hidden value was taken as left out.
	guessed bool
}

const unknownText = "(known after apply)"

func set(names string) map[string]bool {
	members := map[string]bool{}
	for name := range strings.FieldsSeq(names) {
		members[name] = true
	}
	return members
}

var (
	// beside are the fields that have no bearing on where a pod goes.
	beside = set(`annotations args command configMap description dnsConfig downwardAPI env envFrom generateName generation
		hostAliases hostname image imagePullPolicy imagePullSecrets lifecycle livenessProbe mountOptions mountPath name
		nfs parameters projected readinessGates readinessProbe resourceVersion secret securityContext serviceAccountName
		serviceName startupProbe subdomain terminationMessagePolicy uid volumeAttributes workingDir completionMode
		volumeHandle volumeID pdName fsType schedule`)
	// providerFills are those that the provider reports as unknown when they are left out.
	providerFills = set(`nodeName schedulerName restartPolicy resources requests limits selector labels strategy
		updateStrategy volumeName storageClassName volumeMode podManagementPolicy persistentVolumeClaimRetentionPolicy`)
	references = set("namespace claimName volumeName storageClassName priorityClassName runtimeClassName")
	counts     = set("replicas parallelism completions")
)

func (d *decoder) decode(value plan.Value, into reflect.Value, path ...string) {
	field := ""
	if len(path) > 0 {
		field = path[len(path)-1]
	}
	if value.Pending() {
		if value = d.standIn(value, field, path); value.Text() == unknownText && into.Kind() != reflect.String {
			return
		}
	}
	if d.leftOut(value, into.Type(), field) {
		return
	}
	if into.Kind() == reflect.Pointer {
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		into = into.Elem()
	}
	if !d.fill(value, into, path) && matters(path) {
		d.invalid = append(d.invalid, strings.Join(path, "."))
	}
}

func matters(path []string) bool {
	return !slices.ContainsFunc(path, func(field string) bool { return beside[field] })
}

func (d *decoder) standIn(value plan.Value, field string, path []string) plan.Value {
	switch {
	case references[field] && d.nameOf(value) != "":
		return plan.ValueOf(d.nameOf(value))
	case value.Hidden() && d.blocks && (providerFills[field] || beside[field]):
		d.guessed = d.guessed || field == "resources" || field == "requests"
		return plan.Value{}
	case !matters(path), field == "" && len(path) > 1 && path[len(path)-2] == "labels", slices.Equal(path, []string{"metadata", "labels"}):
	default:
		d.unknown = append(d.unknown, strings.TrimSuffix(strings.Join(path, "."), "."))
	}
	return plan.ValueOf(unknownText)
}

// leftOut allows for the provider, which writes what is left out as a zero.
func (d *decoder) leftOut(value plan.Value, t reflect.Type, field string) bool {
	if !d.blocks {
		// An empty storageClassName is not the same as none.
		return value.Unset() && (field != "storageClassName" || value != plan.ValueOf(""))
	}
	if value.Unset() || t.Kind() != reflect.Pointer {
		return value.Unset()
	}
	if t.Elem().Kind() == reflect.Struct {
		return value.Text() == "" && len(value.Items()) == 0 && len(value.Keys()) == 0
	}
	return value.Text() == "0" && !counts[field]
}

func (d *decoder) fill(value plan.Value, into reflect.Value, path []string) (valid bool) {
	text := value.Text()
	switch target := into.Addr().Interface().(type) {
	case *resource.Quantity:
		quantity, err := resource.ParseQuantity(strings.TrimSpace(text))
		*target = quantity
		// No node has more, and sums of more could overflow.
		return err == nil && quantity.Sign() >= 0 && quantity.CmpInt64(1<<60) < 0
	case *intstr.IntOrString:
		*target = intstr.Parse(text)
		return true
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(text)
	case reflect.Bool:
		into.SetBool(text == "true" || text == "yes" || text == "on")
	case reflect.Int32, reflect.Int64:
		// The provider writes file modes in octal.
		number, err := strconv.ParseInt(text, 0, into.Type().Bits())
		into.SetInt(number)
		return err == nil && (number >= 0 || !counts[path[len(path)-1]])
	case reflect.Slice:
		for _, item := range value.Items() {
			into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
			d.decode(item, into.Index(into.Len()-1), path...)
		}
		return text == "" && len(value.Keys()) == 0
	case reflect.Map:
		for _, key := range value.Keys() {
			if into.IsNil() {
				into.Set(reflect.MakeMap(into.Type()))
			}
			if item := reflect.New(into.Type().Elem()).Elem(); !value.Get(key).Unset() || item.Kind() == reflect.String {
				d.decode(value.Get(key), item, append(path, "")...)
				into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), item)
			}
		}
		return text == "" && len(value.Items()) == 0
	case reflect.Struct:
		return d.fillStruct(value, into, path)
	}
	return true
}

func (d *decoder) fillStruct(value plan.Value, into reflect.Value, path []string) (valid bool) {
	if d.blocks && len(value.Items()) > 0 {
		d.decode(value.First(), into, path...)
		return true
	}
	known := fieldsOf(into.Type())
	for _, key := range value.Keys() {
		spelling := key
		if d.blocks {
			spelling = "_" + strings.ReplaceAll(key, "_", "")
		}
		if f, ok := known[spelling]; ok && f.name != "status" && !strings.HasSuffix(f.name, "Timestamp") {
			d.decode(value.Get(key), into.FieldByIndex(f.index), append(path, f.name)...)
		}
	}
	return value.Text() == "" && len(value.Items()) == 0
}

type structField struct {
	name  string
	index []int
}

var structFields sync.Map

// fieldsOf is keyed by the API's names, and by the provider's with one leading
// underscore in place of the others.
func fieldsOf(t reflect.Type) map[string]structField {
	if known, ok := structFields.Load(t); ok {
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
		lower, entry := "_"+strings.ToLower(name), structField{name, []int{i}}
		fields[name], fields[lower] = entry, entry
		switch {
		case field.Type.Kind() == reflect.Slice:
			// A block is named for one item.
			fields[strings.TrimSuffix(lower, "s")] = entry
		case name == "updateStrategy":
			fields["_strategy"] = entry
		case name == "provisioner":
			fields["_storageprovisioner"] = entry
		}
	}
	structFields.Store(t, fields)
	return fields
}

// blocksOf returns the nested blocks of one type. HCL's JSON syntax may write a
// single one as an object.
func blocksOf(value plan.Value) []plan.Value {
	if len(value.Keys()) > 0 {
		return []plan.Value{value}
	}
	return value.Items()
}

// blockOf is blocksOf for a block that occurs at most once. That of an unknown is unknown.
func blockOf(value plan.Value) plan.Value {
	if blocks := blocksOf(value); len(blocks) > 0 {
		return blocks[0]
	}
	return value.First()
}
