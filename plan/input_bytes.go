package plan

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"github.com/tffit/tffit/internal/textfile"
)

// inputLimit bounds an input, both as it is stored and unpacked.
const inputLimit = 256 * textfile.MiB

var errInputTooLarge = fmt.Errorf("the input is larger than %d MiB; plan a part of it with -target",
	int64(inputLimit/textfile.MiB))

// read returns the content unpacked and, if it is text, as UTF-8.
func (in input) read() ([]byte, error) {
	data, err := in.readStored()
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gunzip(data)
	}
	if errors.Is(err, inputLimit) {
		return nil, errInputTooLarge
	}
	return data, err
}

func (in input) readStored() ([]byte, error) {
	if in.path != "" {
		data, err := textfile.ReadFile(in.path, inputLimit)
		return data, explainUnreadable(err)
	}
	data, err := textfile.Read(cmp.Or[io.Reader](in.Stdin, os.Stdin), inputLimit)
	if err != nil {
		return nil, fmt.Errorf("%w; give the plan as a file", err)
	}
	return data, nil
}

func explainUnreadable(err error) error {
	var unreadable *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return errors.New("no such file; " + howToMakeJSON)
	case errors.As(err, &unreadable):
		return fmt.Errorf("%w; name a file that you may read", unreadable.Err)
	}
	return err
}

var errDamagedGzip = errors.New("the gzip data is damaged or cut short; copy the file again")

func gunzip(packed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, errDamagedGzip
	}
	data, err := textfile.Read(reader, inputLimit)
	if err != nil && !errors.Is(err, inputLimit) {
		return nil, errDamagedGzip
	}
	return data, err
}
