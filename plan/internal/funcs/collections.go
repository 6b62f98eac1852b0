package funcs

import (
	"errors"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var anyType = cty.DynamicPseudoType

func collections() map[string]function.Function {
	anyList, rest := cty.List(anyType), new(raw("values", anyType))
	return map[string]function.Function{
		"alltrue":      define(cty.Bool, quantifier(false), param("list", cty.List(cty.Bool))),
		"anytrue":      define(cty.Bool, quantifier(true), param("list", cty.List(cty.Bool))),
		"coalesce":     defineVariadic(anyType, coalesce, rest),
		"coalescelist": defineVariadic(anyType, coalescelist, rest),
		"compact":      stdlib.CompactFunc,
		"distinct":     define(anyType, distinct, param("list", anyList)),
		"index":        define(cty.Number, index, param("list", anyType), param("value", anyType)),
		"matchkeys":    define(anyType, matchkeys, raw("values", anyList), param("keys", anyList), param("searchset", anyList)),
		"one":          define(anyType, one, raw("list", anyType)),
		"sum":          define(cty.Number, sum, param("list", anyType)),
		"transpose":    define(cty.Map(cty.List(cty.String)), transpose, param("values", cty.Map(cty.List(cty.String)))),
	}
}

func isSequence(of cty.Type) bool { return of.IsListType() || of.IsTupleType() }

var lengthFunc = define(cty.Number, func(args []cty.Value) (cty.Value, error) {
	value, marks := args[0].Unmark()
	switch of := value.Type(); {
	case value.IsNull():
		return cty.NilVal, function.NewArgErrorf(0, "argument must not be null")
	case of == anyType:
		return cty.UnknownVal(cty.Number).WithMarks(marks), nil
	case of == cty.String:
		return stdlib.Strlen(args[0])
	case of.IsObjectType():
		return cty.NumberIntVal(int64(len(of.AttributeTypes()))).WithMarks(marks), nil
	case of.IsCollectionType() || of.IsTupleType():
		return value.Length().WithMarks(marks), nil
	}
	return cty.NilVal, function.NewArgErrorf(0, "argument must be a string, a collection or a structure")
}, raw("value", anyType))

// lookupFunc needs only the element to be known, and not the whole map.
var lookupFunc = defineVariadic(anyType, func(args []cty.Value) (cty.Value, error) {
	from, marks := args[0].Unmark()
	key, keyMarks := args[1].Unmark()
	switch of := from.Type(); {
	case len(args) > 3:
		return cty.NilVal, errors.New("at most three arguments are allowed")
	case from.IsNull() || key.IsNull():
		return cty.NilVal, errors.New("the map and the key must not be null")
	case !from.IsKnown() || !key.IsKnown():
		return unknownFrom(anyType, args...), nil
	case of.IsObjectType() && of.HasAttribute(key.AsString()):
		return from.GetAttr(key.AsString()).WithMarks(marks, keyMarks), nil
	case of.IsMapType() && from.HasIndex(key).True():
		return from.Index(key).WithMarks(marks, keyMarks), nil
	case !of.IsObjectType() && !of.IsMapType():
		return cty.NilVal, function.NewArgErrorf(0, "argument must be a map")
	case len(args) == 2:
		return cty.NilVal, function.NewArgErrorf(1, "the map has no such key, and no default is given")
	case of.IsMapType():
		fallback, err := convert.Convert(args[2], of.ElementType())
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(2, "the default must have the type of the map's elements")
		}
		return fallback.WithMarks(marks, keyMarks), nil
	}
	return args[2].WithMarks(marks, keyMarks), nil
}, new(raw("default", anyType)), raw("map", anyType), raw("key", cty.String))

// quantifier is anytrue if one true element decides, and alltrue if a false one does.
func quantifier(decisive bool) implementation {
	return func(args []cty.Value) (cty.Value, error) {
		result := cty.BoolVal(!decisive)
		for _, item := range args[0].Elements() {
			if !item.IsKnown() {
				result = cty.UnknownVal(cty.Bool)
			} else if (!item.IsNull() && item.True()) == decisive {
				return cty.BoolVal(decisive), nil
			}
		}
		return result, nil
	}
}

func coalesce(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return cty.NilVal, errors.New("all arguments must have the same type")
	}
	for _, arg := range args {
		converted, err := convert.Convert(arg, common)
		if err != nil {
			return cty.NilVal, err
		}
		if bare, _ := converted.Unmark(); !bare.IsNull() && !bare.RawEquals(cty.StringVal("")) {
			return converted, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or an empty string")
}

func coalescelist(args []cty.Value) (cty.Value, error) {
	for i, arg := range args {
		switch bare, _ := arg.Unmark(); {
		case !bare.IsKnown():
			return cty.DynamicVal, nil
		case !isSequence(bare.Type()):
			return cty.NilVal, function.NewArgErrorf(i, "argument must be a list or a tuple")
		case count(bare) > 0:
			return arg, nil
		}
	}
	return cty.NilVal, errors.New("every argument is empty")
}

// distinct takes linear time, where cty's takes quadratic.
func distinct(args []cty.Value) (cty.Value, error) {
	list := args[0]
	if !list.IsWhollyKnown() {
		return cty.UnknownVal(list.Type()), nil
	}
	seen := cty.NewValueSet(list.Type().ElementType())
	var kept []cty.Value
	for _, item := range list.Elements() {
		if !seen.Has(item) {
			seen.Add(item)
			kept = append(kept, item)
		}
	}
	return listOf(list.Type().ElementType(), kept), nil
}

func listOf(element cty.Type, items []cty.Value) cty.Value {
	if len(items) == 0 {
		return cty.ListValEmpty(element)
	}
	return cty.ListVal(items)
}

func index(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0].Type()) {
		return cty.NilVal, function.NewArgErrorf(0, "argument must be a list or a tuple")
	}
	for position, item := range args[0].Elements() {
		switch equal := item.Equals(args[1]); {
		case !equal.IsKnown():
			return cty.UnknownVal(cty.Number), nil
		case equal.True():
			return position, nil
		}
	}
	return cty.NilVal, errors.New("the list does not hold this value")
}

func matchkeys(args []cty.Value) (cty.Value, error) {
	values, marks := args[0].Unmark()
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType {
		return cty.NilVal, errors.New("keys and searchset must have the same type")
	}
	keys, keysErr := convert.Convert(args[1], common)
	wanted, wantedErr := convert.Convert(args[2], cty.Set(common.ElementType()))
	switch {
	case keysErr != nil || wantedErr != nil:
		return cty.NilVal, errors.Join(keysErr, wantedErr)
	case !values.IsKnown() || !keys.IsWhollyKnown() || !wanted.IsWhollyKnown():
		return cty.DynamicVal, nil
	case values.IsNull() || count(values) != count(keys):
		return cty.NilVal, errors.New("values and keys must have the same length")
	}
	var kept []cty.Value
	for position, key := range keys.Elements() {
		if wanted.HasElement(key).True() {
			kept = append(kept, values.Index(position))
		}
	}
	return listOf(values.Type().ElementType(), kept).WithMarks(marks), nil
}

func one(args []cty.Value) (cty.Value, error) {
	list, marks := args[0].Unmark()
	of := list.Type()
	switch {
	case !list.IsKnown():
		return cty.DynamicVal, nil
	case list.IsNull() || !isSequence(of) && !of.IsSetType():
	case !list.Length().IsKnown():
		return cty.DynamicVal, nil
	case count(list) == 1:
		return list.AsValueSlice()[0].WithMarks(marks), nil
	case count(list) == 0 && of.IsTupleType():
		return cty.NullVal(anyType), nil
	case count(list) == 0:
		return cty.NullVal(of.ElementType()), nil
	}
	return cty.NilVal, function.NewArgErrorf(0, "argument must be a list, set or tuple of at most one element")
}

func sum(args []cty.Value) (cty.Value, error) {
	numbers, err := convert.Convert(args[0], cty.List(cty.Number))
	switch {
	case err == nil && !numbers.IsWhollyKnown():
		return cty.UnknownVal(cty.Number), nil
	case err != nil || count(numbers) == 0 || slices.ContainsFunc(numbers.AsValueSlice(), cty.Value.IsNull):
		return cty.NilVal, function.NewArgErrorf(0, "argument must be a list, set or tuple of one or more numbers")
	}
	total := cty.Zero
	for _, number := range numbers.Elements() {
		total = total.Add(number)
	}
	return total, nil
}

func transpose(args []cty.Value) (cty.Value, error) {
	if !args[0].IsWhollyKnown() {
		return cty.UnknownVal(args[0].Type()), nil
	}
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		if list.IsNull() || slices.ContainsFunc(list.AsValueSlice(), cty.Value.IsNull) {
			return cty.NilVal, function.NewArgErrorf(0, "the lists and their elements must not be null")
		}
		for _, item := range list.Elements() {
			keysOf[item.AsString()] = append(keysOf[item.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	lists := make(map[string]cty.Value, len(keysOf))
	for item, keys := range keysOf {
		lists[item] = cty.ListVal(keys)
	}
	return cty.MapVal(lists), nil
}
