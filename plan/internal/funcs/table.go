// Package funcs holds the functions of Terraform's language, as OpenTofu
// defines them.
//
// They differ in three ways. Those whose result is not settled before the apply
// give an unknown. Those that pick or rearrange values leave each mark on its own
// value, because marks carry links. And all are bounded: see ErrTooLarge.
package funcs

import (
	"maps"

	yaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Table returns the functions by name, each also under "core::". Those that
// read files take relative paths from baseDir.
func Table(baseDir string) map[string]function.Function {
	files := folder(baseDir)
	table := map[string]function.Function{}
	for _, group := range []map[string]function.Function{library(), collections(), conversions(), texts(), codings(), networks(), files.functions()} {
		for name, f := range group {
			table[name] = bounded(f, growth[name])
		}
	}
	// These cannot grow a value, and weighing a long list for each of its
	// elements would take quadratic time.
	maps.Copy(table, map[string]function.Function{
		"element": stdlib.ElementFunc, "length": lengthFunc, "lookup": lookupFunc,
		"try": tryFunc, "can": canFunc,
	})
	maps.Copy(table, (&templates{files: files, table: table}).functions(nil))
	for name, f := range maps.Clone(table) {
		table[corePrefix+name] = f
	}
	return table
}

const corePrefix = "core::"

// library lists those that a library already has right.
func library() map[string]function.Function {
	return map[string]function.Function{
		"abs":             stdlib.AbsoluteFunc,
		"ceil":            stdlib.CeilFunc,
		"chomp":           stdlib.ChompFunc,
		"concat":          stdlib.ConcatFunc,
		"contains":        stdlib.ContainsFunc,
		"csvdecode":       stdlib.CSVDecodeFunc,
		"flatten":         stdlib.FlattenFunc,
		"floor":           stdlib.FloorFunc,
		"format":          stdlib.FormatFunc,
		"formatdate":      stdlib.FormatDateFunc,
		"formatlist":      stdlib.FormatListFunc,
		"chunklist":       stdlib.ChunklistFunc,
		"indent":          stdlib.IndentFunc,
		"join":            stdlib.JoinFunc,
		"jsondecode":      stdlib.JSONDecodeFunc,
		"jsonencode":      stdlib.JSONEncodeFunc,
		"keys":            stdlib.KeysFunc,
		"log":             stdlib.LogFunc,
		"lower":           stdlib.LowerFunc,
		"max":             stdlib.MaxFunc,
		"merge":           stdlib.MergeFunc,
		"min":             stdlib.MinFunc,
		"parseint":        stdlib.ParseIntFunc,
		"pow":             stdlib.PowFunc,
		"range":           stdlib.RangeFunc,
		"regex":           stdlib.RegexFunc,
		"regexall":        stdlib.RegexAllFunc,
		"reverse":         stdlib.ReverseListFunc,
		"setintersection": stdlib.SetIntersectionFunc,
		"setproduct":      stdlib.SetProductFunc,
		"setsubtract":     stdlib.SetSubtractFunc,
		"setunion":        stdlib.SetUnionFunc,
		"signum":          stdlib.SignumFunc,
		"slice":           stdlib.SliceFunc,
		"sort":            stdlib.SortFunc,
		"split":           stdlib.SplitFunc,
		"strrev":          stdlib.ReverseFunc,
		"substr":          stdlib.SubstrFunc,
		"timeadd":         stdlib.TimeAddFunc,
		"title":           stdlib.TitleFunc,
		"trim":            stdlib.TrimFunc,
		"trimprefix":      stdlib.TrimPrefixFunc,
		"trimspace":       stdlib.TrimSpaceFunc,
		"trimsuffix":      stdlib.TrimSuffixFunc,
		"upper":           stdlib.UpperFunc,
		"values":          stdlib.ValuesFunc,
		"yamldecode":      yaml.YAMLDecodeFunc,
		"yamlencode":      yaml.YAMLEncodeFunc,
		"zipmap":          stdlib.ZipmapFunc,
	}
}

type implementation func(args []cty.Value) (cty.Value, error)

func define(result cty.Type, impl implementation, params ...function.Parameter) function.Function {
	return defineVariadic(result, impl, nil, params...)
}

func defineVariadic(result cty.Type, impl implementation, rest *function.Parameter, params ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params: params, VarParam: rest, Type: function.StaticReturnType(result),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

func param(name string, of cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: of}
}

// raw declares a parameter that arrives as it is: unknown, null or marked.
func raw(name string, of cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: of, AllowUnknown: true, AllowNull: true, AllowMarked: true, AllowDynamicType: true}
}

// unknownFrom returns an unknown with every mark found in the values.
func unknownFrom(of cty.Type, values ...cty.Value) cty.Value {
	result := cty.UnknownVal(of)
	for _, value := range values {
		_, marks := value.UnmarkDeep()
		result = result.WithMarks(marks)
	}
	return result
}
