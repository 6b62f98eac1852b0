package plan

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// Options says how to read an input. The zero value is ready for use.
type Options struct {
	// Stdin is read for the path "-". The default is os.Stdin.
	Stdin io.Reader
}

// Load reads the plan JSON at path, or on standard input if path is "-".
func Load(path string, options Options) (*Plan, error) {
	name, data, err := readInput(path, options)
	if err != nil {
		return nil, err
	}
	loaded, err := fromJSON(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	loaded.Name = name
	return loaded, nil
}

func readInput(path string, options Options) (name string, data []byte, err error) {
	if path != "-" {
		data, err = os.ReadFile(path)
		if errors.Is(err, fs.ErrNotExist) {
			err = fmt.Errorf("%s: no such file; %s", path, howToMakeJSON)
		}
		return path, data, err
	}
	if options.Stdin == nil {
		options.Stdin = os.Stdin
	}
	data, err = io.ReadAll(options.Stdin)
	return "stdin", data, err
}
