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

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// mostInputBytes bounds an input, both as it is stored and unpacked.
const mostInputBytes = 256 << 20

var errInputTooLarge = fmt.Errorf("the input is larger than %d MiB; plan a part of it with -target", mostInputBytes>>20)

// read returns the content unpacked and, if it is text, as UTF-8.
func (in input) read() (data []byte, err error) {
	if in.path != "" {
		data, err = readInputFile(in.path)
	} else if data, err = readLimited(cmp.Or[io.Reader](in.Stdin, os.Stdin), 0); err != nil && !errors.Is(err, errInputTooLarge) {
		err = fmt.Errorf("%w; give the plan as a file", err)
	}
	if err == nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data, err = gunzip(data)
	}
	if err != nil {
		return nil, err
	}
	return asUTF8(data)
}

func readInputFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, explainUnreadable(err)
	}
	defer func() { _ = file.Close() }()
	var expected int64
	if info, err := file.Stat(); err == nil {
		expected = info.Size()
	}
	data, err := readLimited(file, expected)
	return data, explainUnreadable(err)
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

// readLimited reads in pieces, so that an input of the expected size is never
// copied, and one beyond the limit costs no more than the limit.
func readLimited(reader io.Reader, expected int64) ([]byte, error) {
	if expected > mostInputBytes {
		return nil, errInputTooLarge
	}
	var pieces [][]byte
	piece := make([]byte, 0, max(expected+1, 4096))
	for total := 0; ; {
		n, err := reader.Read(piece[len(piece):cap(piece)])
		piece, total = piece[:len(piece)+n], total+n
		switch {
		case total > mostInputBytes:
			return nil, errInputTooLarge
		case errors.Is(err, io.EOF) && pieces == nil:
			return piece, nil
		case errors.Is(err, io.EOF):
			return bytes.Join(append(pieces, piece), nil), nil
		case err != nil:
			return nil, err
		case len(piece) == cap(piece):
			pieces, piece = append(pieces, piece), make([]byte, 0, min(total, 4<<20))
		}
	}
}

func gunzip(packed []byte) (data []byte, err error) {
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err == nil {
		data, err = readLimited(reader, 0)
	}
	if err != nil && !errors.Is(err, errInputTooLarge) {
		return nil, errors.New("the gzip data is damaged or cut short; copy the file again")
	}
	return data, err
}

const byteOrderMark = "\xef\xbb\xbf"

func asUTF8(data []byte) ([]byte, error) {
	if wide := wideEncoding(data); wide != nil {
		var err error
		if data, err = wide.NewDecoder().Bytes(data); err != nil {
			return nil, errors.New("the text is not valid UTF-16 or UTF-32; save it as UTF-8")
		}
	}
	// Some tools add a mark to text that has one.
	for bytes.HasPrefix(data, []byte(byteOrderMark)) {
		data = data[len(byteOrderMark):]
	}
	return data, nil
}

// wideEncoding goes by the byte order mark, or else by the zeros that the first
// two characters have if they are ASCII.
func wideEncoding(data []byte) encoding.Encoding {
	if len(data) < 4 {
		return nil
	}
	zeros := [4]bool{data[0] == 0, data[1] == 0, data[2] == 0, data[3] == 0}
	switch start := string(data[:4]); {
	case start == "\xff\xfe\x00\x00" || zeros == [4]bool{false, true, true, true}:
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case start == "\x00\x00\xfe\xff" || zeros == [4]bool{true, true, true, false}:
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case start[:2] == "\xff\xfe" || zeros == [4]bool{false, true, false, true}:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case start[:2] == "\xfe\xff" || zeros == [4]bool{true, false, true, false}:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
