//go:build unix

package main

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestReplaceFileIsAllOrNothing(t *testing.T) {
	for want, failure := range map[string]error{"new": nil, "old": errors.New("disk full")} {
		folder := t.TempDir()
		path, link := filepath.Join(folder, "file"), filepath.Join(folder, "link")
		if err := errors.Join(os.WriteFile(path, []byte("old"), 0o600), os.Symlink("file", link)); err != nil {
			t.Fatal(err)
		}
		err := replaceFile(link, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, failure)
		})
		content, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(folder)
		if !errors.Is(err, failure) || string(content) != want || len(entries) != 2 {
			t.Errorf("got %v, %q and files %v; want %q and no draft left", err, content, entries, want)
		}
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("the permissions changed: %v, %v", info, err)
		}
	}
}
