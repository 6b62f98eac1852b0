package object

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
)

// A decoder fills the API's types from a plan's values, which may be partly unknown.
// Over a filled value it merges maps and appends to lists.
type decoder struct {
	// inBlocks means the provider's spelling: snake case, and a list for each block.
	inBlocks bool
	// instance is the one whose references are followed.
	instance *apply.Instance
	// unknown and invalid hold the paths that bear on scheduling and have no usable value.
	unknown, invalid []string
}

// UnknownText stands for a string that only the apply gives.
const UnknownText = "(known after apply)"

var (
	// irrelevant are the fields that have no bearing on where a pod goes.
	irrelevant = Set(`annotations args command configMap description dnsConfig downwardAPI env envFrom generateName
		generation hostAliases hostname image imagePullPolicy imagePullSecrets lifecycle livenessProbe mountOptions
		mountPath name nfs parameters projected readinessGates readinessProbe resourceVersion secret securityContext
		serviceAccountName serviceName startupProbe subdomain terminationMessagePolicy uid volumeAttributes workingDir
		completionMode volumeHandle volumeID pdName fsType schedule`)
	references = Set("namespace claimName volumeName storageClassName priorityClassName runtimeClassName")
	counts     = Set("replicas parallelism completions")
)

// A content is a value that is known, in each form that it may have.
type content struct {
	plan.Value
	text  string
	items []plan.Value
	keys  []string
}

func contentOf(value plan.Value) content {
	c := content{Value: value}
	c.text, _ = value.AsText()
	c.items, _ = value.AsList()
	c.keys, _ = value.AsKeys()
	return c
}

// decode takes the path of the API's names that leads to the value. A map's key is "".
func (d *decoder) decode(value plan.Value, into reflect.Value, path ...string) {
	field := ""
	if len(path) > 0 {
		field = path[len(path)-1]
	}
	if value.Pending() {
		value = d.standIn(value, field, path)
	}
	given := contentOf(value)
	if given.text == UnknownText && into.Kind() != reflect.String || d.isLeftOut(given, into.Type(), field) {
		return
	}
	if into.Kind() == reflect.Pointer {
		if into.IsNil() {
			into.Set(reflect.New(into.Type().Elem()))
		}
		into = into.Elem()
	}
	if !d.fill(given, into, path) && matters(path) {
		d.invalid = append(d.invalid, strings.Join(path, "."))
	}
}

func matters(path []string) bool {
	return !slices.ContainsFunc(path, func(field string) bool { return irrelevant[field] })
}

// standIn returns what to take for a value that is not known, and notes it if it matters.
func (d *decoder) standIn(value plan.Value, field string, path []string) plan.Value {
	// A label that is not known matches no selector that is.
	isLabel := field == "" && len(path) > 1 && path[len(path)-2] == "labels"
	switch {
	case references[field] && linkedName(d.instance, value) != "":
		return plan.ValueOf(linkedName(d.instance, value))
	case value.Hidden() && irrelevant[field]:
		return plan.Value{}
	case matters(path) && !isLabel && !slices.Equal(path, []string{"metadata", "labels"}):
		d.unknown = append(d.unknown, strings.TrimSuffix(strings.Join(path, "."), "."))
	}
	return plan.ValueOf(UnknownText)
}

// isLeftOut allows for the provider, which writes what is left out as a zero.
func (d *decoder) isLeftOut(given content, t reflect.Type, field string) bool {
	switch {
	case !d.inBlocks:
		// An empty storageClassName is not the same as none.
		return given.Unset() && (field != "storageClassName" || given.Value != plan.ValueOf(""))
	case given.Unset() || t.Kind() != reflect.Pointer:
		return given.Unset()
	case t.Elem().Kind() == reflect.Struct:
		return given.text == "" && len(given.items) == 0 && len(given.keys) == 0
	}
	return given.text == "0" && !counts[field]
}

func (d *decoder) fill(given content, into reflect.Value, path []string) (valid bool) {
	switch target := into.Addr().Interface().(type) {
	case *resource.Quantity:
		quantity, err := parseQuantity(strings.TrimSpace(given.text))
		*target = quantity
		// No node has more, and sums of more could overflow.
		return err == nil && quantity.Sign() >= 0 && quantity.CmpInt64(1<<60) < 0
	case *intstr.IntOrString:
		*target = intstr.Parse(given.text)
		return true
	}
	switch into.Kind() {
	case reflect.String:
		into.SetString(given.text)
	case reflect.Bool:
		into.SetBool(given.text == "true" || given.text == "yes" || given.text == "on")
	case reflect.Int32, reflect.Int64:
		// The provider writes file modes in octal.
		number, err := strconv.ParseInt(given.text, 0, into.Type().Bits())
		into.SetInt(number)
		return err == nil && (number >= 0 || !counts[path[len(path)-1]])
	case reflect.Slice:
		for _, item := range given.items {
			into.Set(reflect.Append(into, reflect.Zero(into.Type().Elem())))
			d.decode(item, into.Index(into.Len()-1), path...)
		}
		return given.text == "" && len(given.keys) == 0
	case reflect.Map:
		d.fillMap(given, into, path)
		return given.text == "" && len(given.items) == 0
	case reflect.Struct:
		return d.fillStruct(given, into, path)
	}
	return true
}

func (d *decoder) fillMap(given content, into reflect.Value, path []string) {
	for _, key := range given.keys {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		item := reflect.New(into.Type().Elem()).Elem()
		if !given.Get(key).Unset() || item.Kind() == reflect.String {
			d.decode(given.Get(key), item, append(path, "")...)
			into.SetMapIndex(reflect.ValueOf(key).Convert(into.Type().Key()), item)
		}
	}
}

func (d *decoder) fillStruct(given content, into reflect.Value, path []string) (valid bool) {
	if d.inBlocks && len(given.items) > 0 {
		d.decode(given.items[0], into, path...)
		return true
	}
	fields := fieldsOf(into.Type())
	for _, key := range given.keys {
		spelling := key
		if d.inBlocks {
			spelling = "_" + strings.ReplaceAll(key, "_", "")
		}
		field, known := fields[spelling]
		if known && field.name != "status" && !strings.HasSuffix(field.name, "Timestamp") {
			d.decode(given.Get(key), into.FieldByIndex(field.index), append(path, field.name)...)
		}
	}
	return given.text == "" && len(given.items) == 0
}
