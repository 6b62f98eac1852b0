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
		data, err = readFile(path)
		return path, data, err
	}
	if options.Stdin == nil {
		options.Stdin = os.Stdin
	}
	if data, err = io.ReadAll(options.Stdin); err != nil {
		err = fmt.Errorf("stdin: %w; give the plan as a file", err)
	}
	return "stdin", data, err
}

func readFile(path string) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%q is a folder, not plan JSON; %s", path, howToMakeJSON)
	}
	data, err := os.ReadFile(path)
	var unreadable *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: no such file; %s", path, howToMakeJSON)
	case errors.As(err, &unreadable):
		return nil, fmt.Errorf("%s: %w; name a file that you may read", path, unreadable.Err)
	}
	return data, err
}
