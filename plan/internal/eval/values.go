package eval

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tffit/tffit/plan/internal/funcs"
)

// A Doubt marks a value that a real plan may know, and tffit does not. Reason is
// set if the cause is worth reporting wherever the value ends up.
type Doubt struct{ Reason, Cure string }

// A link marks an unknown value with the instance that it comes from.
type link struct {
	*Instance
	// id means that the value is the instance's id, and not just made from it.
	id bool
	// optional means that a function may yet give another of its arguments instead.
	optional bool
}

// NamesPeer reports whether an attribute names another object of its own type, as
// source_vol_id does. A link through it would be taken for a link to the id.
func NamesPeer(attribute string) bool {
	return strings.HasPrefix(attribute, "source_vol") || strings.HasPrefix(attribute, "source_disk") ||
		attribute == "source_replica"
}

type flag string

const (
	sensitive = funcs.Sensitive
	// late marks a known value that a real plan knows only at apply.
	late flag = "late"
)

// rest is an attribute that stands for all those that only the provider knows of.
const rest = "\x00rest"

// Beyond this many, links tell nothing and cost much.
const mostLinks = 64

var unknowable = cty.DynamicVal.Mark(Doubt{})

// An Unknown stands for a value that is not known, among plain ones.
type Unknown struct {
	// Links is empty if where it comes from cannot be told.
	Links []Address
	// AtApply means that a real plan does not know it either.
	AtApply bool
	// Optional means that the value may also come from none of the Links.
	Optional bool
}

func bare(value cty.Value) cty.Value {
	if value.IsMarked() {
		value, _ = value.Unmark()
	}
	return value
}

func isOpen(value cty.Value) bool {
	return value.Type().IsObjectType() && value.Type().HasAttribute(rest) && value.IsKnown() && !value.IsNull()
}

// blurred returns an unknown that these values decide, without being one of them.
func blurred(causes ...cty.Value) cty.Value {
	return unknowable.WithSameMarks(causes...)
}

// isID reports whether an unknown is an id. That is never empty, which decides
// the common test of whether a module was given one.
func isID(value cty.Value) bool {
	marks := value.Marks()
	for mark := range marks {
		from, _ := mark.(link)
		return from.id && len(marks) == 1 && !value.IsKnown() && value.Type() == cty.String
	}
	return false
}

// keyName returns a known string or number as text.
func keyName(key cty.Value) string {
	if key.Type() == cty.String {
		return key.AsString()
	}
	if whole, accuracy := key.AsBigFloat().Int64(); accuracy == 0 {
		return strconv.FormatInt(whole, 10)
	}
	return key.AsBigFloat().Text('f', -1)
}

// conceal marks a value as sensitive, and remembers its strings.
func (r *run) conceal(value cty.Value) cty.Value {
	value = value.Mark(sensitive)
	(&flattener{run: r}).plain(value, nil)
	return value
}

// A flattener turns values into what encoding/json would decode, and Unknowns.
type flattener struct {
	*run
	late  bool
	doubt Doubt
}

func (f *flattener) plain(value cty.Value, marks cty.ValueMarks) any {
	if value.IsMarked() {
		value, marks = value.WithMarks(marks).Unmark()
	}
	if _, is := marks[late]; is {
		f.late = true
	}
	switch kind := value.Type(); {
	case !value.IsKnown():
		return f.unknown(marks)
	case value.IsNull():
		return nil
	case kind == cty.String:
		if _, is := marks[sensitive]; is {
			f.result.Secrets[value.AsString()] = true
		}
		return value.AsString()
	case kind == cty.Bool:
		return value.True()
	case kind == cty.Number:
		number, _ := value.AsBigFloat().Float64()
		return number
	case kind.IsObjectType() || kind.IsMapType():
		object := make(map[string]any, value.LengthInt())
		for key, element := range value.Elements() {
			if name := key.AsString(); name != rest {
				object[name] = f.plain(element, marks)
			}
		}
		return object
	case value.CanIterateElements():
		list := make([]any, 0, value.LengthInt())
		for _, element := range value.Elements() {
			list = append(list, f.plain(element, marks))
		}
		return list
	}
	return Unknown{}
}

func (f *flattener) unknown(marks cty.ValueMarks) Unknown {
	var found Unknown
	doubted, unread := false, false
	for mark := range marks {
		switch mark := mark.(type) {
		case link:
			found.Links = append(found.Links, mark.Address)
			found.Optional = found.Optional || mark.optional
			unread = unread || mark.outcome.Doubtful
		case Doubt:
			// The choice among several must not follow the map's order.
			if doubted = true; mark.Reason > f.doubt.Reason {
				f.doubt = mark
			}
		}
	}
	if doubted {
		return Unknown{}
	}
	slices.SortFunc(found.Links, func(a, b Address) int {
		return cmp.Or(strings.Compare(a.Module, b.Module), strings.Compare(a.Type, b.Type), strings.Compare(a.Name, b.Name),
			len(a.Key)-len(b.Key), strings.Compare(a.Key, b.Key))
	})
	found.Links = slices.Compact(found.Links)
	found.AtApply = len(found.Links) > 0 && !unread
	return found
}

// fromPlain converts what encoding/json decoded. Anything else in it is unknown,
// and is taken from what the configuration has in its place, or else is pending.
func fromPlain(value any, written, pending cty.Value) cty.Value {
	switch value := value.(type) {
	case nil:
		return cty.NullVal(cty.DynamicPseudoType)
	case string:
		if !absent(written) && written.HasMark(sensitive) {
			return cty.StringVal(value).Mark(sensitive)
		}
		return cty.StringVal(value)
	case bool:
		return cty.BoolVal(value)
	case float64:
		if value == math.Trunc(value) && math.Abs(value) < 1<<53 {
			return cty.NumberIntVal(int64(value))
		}
		return cty.MustParseNumberVal(strconv.FormatFloat(value, 'g', -1, 64))
	case []any:
		items := make([]cty.Value, len(value))
		for i, item := range value {
			items[i] = fromPlain(item, partOf(written, cty.NumberIntVal(int64(i))), pending)
		}
		return cty.TupleVal(items)
	case map[string]any:
		return cty.ObjectVal(attributesFromPlain(value, written, pending))
	}
	if !absent(written) && !written.IsNull() {
		return written
	}
	return pending
}

func attributesFromPlain(object map[string]any, written, pending cty.Value) map[string]cty.Value {
	attributes := make(map[string]cty.Value, len(object))
	for name, item := range object {
		attributes[name] = fromPlain(item, partOf(written, cty.StringVal(name)), pending)
	}
	return attributes
}

// partOf returns cty.NilVal if the whole has no such part.
func partOf(whole, key cty.Value) cty.Value {
	if absent(whole) || !whole.IsKnown() || whole.IsNull() {
		return cty.NilVal
	}
	switch kind := whole.Type(); {
	case kind.IsObjectType():
		if key.Type() == cty.String && kind.HasAttribute(key.AsString()) {
			return whole.GetAttr(key.AsString())
		}
	case kind.IsMapType() || kind.IsListType() || kind.IsTupleType():
		if bare(whole).HasIndex(key).RawEquals(cty.True) {
			return whole.Index(key)
		}
	}
	return cty.NilVal
}

func absent(value cty.Value) bool { return value.Type() == cty.NilType }
