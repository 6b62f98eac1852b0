package funcs

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// A folder is where relative paths start.
type folder string

func (f folder) functions() map[string]function.Function {
	path := param("path", cty.String)
	table := map[string]function.Function{
		"abspath":    textFunc(f.abspath),
		"basename":   textFunc(infallible(filepath.Base)),
		"dirname":    textFunc(infallible(filepath.Dir)),
		"file":       textFunc(f.text),
		"filebase64": textFunc(f.base64),
		"fileexists": define(cty.Bool, f.exists, path),
		"fileset":    define(cty.Set(cty.String), f.fileset, path, param("pattern", cty.String)),
		"pathexpand": textFunc(expandHome),
	}
	for name, d := range digests {
		table["file"+name] = define(cty.String, func(args []cty.Value) (cty.Value, error) { return f.digest(d, args[0].AsString()) }, path)
	}
	return table
}

func expandHome(path string) (string, error) {
	rest, found := strings.CutPrefix(path, "~")
	switch {
	case !found:
		return path, nil
	case rest != "" && !os.IsPathSeparator(rest[0]):
		return "", errors.New("another user's home folder cannot be expanded")
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, rest), err
}

func (f folder) join(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(string(f), path)
}

func (f folder) abspath(path string) (string, error) {
	absolute, err := filepath.Abs(f.join(path))
	return filepath.ToSlash(absolute), err
}

// find accepts only a regular file, since a pipe or a device may never end.
func (f folder) find(path string) (string, fs.FileInfo, error) {
	expanded, err := expandHome(path)
	if err != nil {
		return "", nil, err
	}
	info, err := os.Stat(f.join(expanded))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "", nil, fmt.Errorf("%q: %w", path, fs.ErrNotExist)
	case err == nil && !info.Mode().IsRegular():
		return "", nil, fmt.Errorf("%q is not a regular file", path)
	}
	return f.join(expanded), info, err
}

func (f folder) read(path string) ([]byte, error) {
	found, info, err := f.find(path)
	if err == nil {
		err = size{bytes: float64(info.Size())}.check()
	}
	if err != nil {
		return nil, err
	}
	return os.ReadFile(found)
}

func (f folder) text(path string) (string, error) {
	data, err := f.read(path)
	if err == nil && !utf8.Valid(data) {
		return "", fmt.Errorf("%q is not UTF-8", path)
	}
	return string(data), err
}

func (f folder) base64(path string) (string, error) {
	data, err := f.read(path)
	return toBase64(data), err
}

// digest leaves that of a large file unknown: it is usually a disk image, and
// its checksum has no bearing on what fits.
func (f folder) digest(d digest, path string) (cty.Value, error) {
	data, err := f.read(path)
	if errors.Is(err, ErrTooLarge) {
		return unknownText(nil)
	} else if err != nil {
		return cty.NilVal, err
	}
	sum, err := d.of(bytes.NewReader(data))
	return cty.StringVal(sum), err
}

func (f folder) exists(args []cty.Value) (cty.Value, error) {
	_, _, err := f.find(args[0].AsString())
	if errors.Is(err, fs.ErrNotExist) {
		return cty.False, nil
	}
	return cty.True, err
}
