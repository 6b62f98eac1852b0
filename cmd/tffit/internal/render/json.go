package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"reflect"
	"unicode/utf16"
)

func writeJSON[T any](w io.Writer, value T, _ Options) error {
	var encoded, safe bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(withEmptyLists(reflect.ValueOf(value)).Interface()); err != nil {
		return err
	}
	// The encoder lets through the controls above ASCII, which terminals obey too.
	for _, r := range encoded.String() {
		if r == '\n' || isPrintable(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := safe.WriteTo(w)
	return err
}

// withEmptyLists returns a copy in which no list is nil, and so none is encoded
// as null. Reflection makes that hold for fields that are added later.
func withEmptyLists(value reflect.Value) reflect.Value {
	copied := reflect.New(value.Type()).Elem()
	copied.Set(value)
	switch value.Kind() {
	case reflect.Pointer:
		if !value.IsNil() {
			copied.Set(withEmptyLists(value.Elem()).Addr())
		}
	case reflect.Slice:
		copied.Set(reflect.MakeSlice(value.Type(), value.Len(), value.Len()))
		for i := range value.Len() {
			copied.Index(i).Set(withEmptyLists(value.Index(i)))
		}
	case reflect.Struct:
		for i := range value.NumField() {
			if field := copied.Field(i); field.CanSet() {
				field.Set(withEmptyLists(field))
			}
		}
	}
	return copied
}
