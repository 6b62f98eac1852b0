package textfile

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadFollowsTheByteOrderMark(t *testing.T) {
	for saved, want := range map[string]string{
		"aé":                    "aé",
		"\xef\xbb\xbfaé":        "aé",
		"\xff\xfea\x00\xe9\x00": "aé",
		"\xfe\xff\x00a\x00\xe9": "aé",
		"PK\x03\x04\xff\x00":    "PK\x03\x04\xff\x00",
		"":                      "",
	} {
		got, err := Read(strings.NewReader(saved), MiB)
		if err != nil || string(got) != want {
			t.Errorf("%q gives %q, %v; want %q", saved, got, err, want)
		}
	}
}

func TestTheLimitIsExact(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	for size, want := range map[int]error{1 << 20: nil, 1<<20 + 1: MiB} {
		content := strings.Repeat("0123456789", size)[:size]
		err := os.WriteFile(path, []byte(content), 0o600)
		if err != nil {
			t.Fatal(err)
		}
		fromFile, fileErr := ReadFile(path, MiB)
		fromPipe, pipeErr := Read(strings.NewReader(content), MiB)
		if !errors.Is(fileErr, want) || !errors.Is(pipeErr, want) {
			t.Errorf("%d bytes give %v and %v, want %v", size, fileErr, pipeErr, want)
		}
		if want == nil && (string(fromFile) != content || string(fromPipe) != content) {
			t.Errorf("%d bytes did not come back whole", size)
		}
	}
}

func TestAnInputWithoutEndIsRefused(t *testing.T) {
	_, err := Read(rand.NewChaCha8([32]byte{}), MiB)
	if !errors.Is(err, MiB) {
		t.Errorf("got %v", err)
	}
}
