package funcs

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The most that one call may take or give.
const (
	mostValues = 250_000
	mostBytes  = 32 << 20
	mostDepth  = 500
	// mostBits bounds a number's exponent, since 1e999999999 is short to write
	// and a gigabyte to print.
	mostBits = 4096
)

// ErrTooLarge is the error of a call beyond tffit's limits. Terraform might
// have made that call, so try and can do not catch it.
var ErrTooLarge = errors.New("beyond tffit's limits")

// A size is in floats so that products cannot overflow.
type size struct{ values, bytes float64 }

func (s size) check() error {
	switch {
	case s.values > mostValues:
		return fmt.Errorf("more than %d values at once is %w", mostValues, ErrTooLarge)
	case s.bytes > mostBytes:
		return fmt.Errorf("more than %d MiB of text at once is %w", mostBytes>>20, ErrTooLarge)
	}
	return nil
}

// add stops at the limit, because a value that shares its parts can be far
// larger than the memory that it takes.
func (s *size) add(value cty.Value, depth int) error {
	if depth > mostDepth {
		return errTooDeep
	}
	s.values++
	value, _ = value.Unmark()
	switch {
	case !value.IsKnown() || value.IsNull():
	case value.Type() == cty.String:
		s.bytes += float64(len(value.AsString()))
	case value.Type() == cty.Number:
		exponent := value.AsBigFloat().MantExp(nil)
		if exponent = max(exponent, -exponent); exponent > mostBits {
			return errTooManyBits
		}
		s.bytes += float64(exponent/3 + 1)
	case value.CanIterateElements():
		named := value.Type().IsMapType() || value.Type().IsObjectType()
		for key, item := range value.Elements() {
			if named {
				s.bytes += float64(len(key.AsString()))
			}
			if err := s.add(item, depth+1); err != nil {
				return err
			}
		}
	}
	return s.check()
}

var (
	errTooDeep     = fmt.Errorf("nesting more than %d deep is %w", mostDepth, ErrTooLarge)
	errTooManyBits = fmt.Errorf("a number of more than %d bits is %w", mostBits, ErrTooLarge)
)

// sizeOf is for a value that has passed the limits.
func sizeOf(value cty.Value) size {
	var total size
	_ = total.add(value, 0)
	return total
}

// bounded weighs the arguments, and then the result before it is made. The
// estimate gets arguments that are known, not null, and unmarked at the top.
func bounded(f function.Function, estimate func(args []cty.Value) (size, error)) function.Function {
	params, rest := f.Params(), f.VarParam()
	for i, p := range params {
		params[i] = raw(p.Name, p.Type)
	}
	if rest != nil {
		rest = new(raw(rest.Name, rest.Type))
	}
	return defineVariadic(cty.DynamicPseudoType, func(args []cty.Value) (cty.Value, error) {
		var total size
		bare := make([]cty.Value, len(args))
		settled := true
		for i, arg := range args {
			if err := total.add(arg, 0); err != nil {
				return cty.NilVal, err
			}
			bare[i], _ = arg.Unmark()
			settled = settled && (i >= len(params) || arg.IsKnown() && !arg.IsNull())
		}
		if estimate != nil && settled {
			result, err := estimate(bare)
			if err = cmp.Or(err, result.check()); err != nil {
				return cty.NilVal, err
			}
		}
		return call(f, args)
	}, rest, params...)
}

func call(f function.Function, args []cty.Value) (cty.Value, error) {
	result, err := f.Call(args)
	var panicked function.PanicError
	switch {
	case errors.As(err, &panicked):
		// cty panics at a negative indent, for one. Its error holds a stack trace.
		return cty.NilVal, errors.New("the arguments are not valid for this function")
	case err == nil && !result.IsKnown():
		// Where cty gives up early, it drops the marks of some arguments.
		return result.WithSameMarks(unknownFrom(cty.DynamicPseudoType, args...)), nil
	}
	return result, err
}
