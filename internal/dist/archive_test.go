package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"slices"
	"testing"
	"testing/fstest"
)

func TestTarballHasAnExecutableAndNoOwner(t *testing.T) {
	var packed bytes.Buffer
	files := fstest.MapFS{"tffit": {Data: []byte("binary"), Mode: 0o700}, "man/tffit.1": {Data: []byte("page"), Mode: 0o600}}
	if err := writeTarball(&packed, files); err != nil {
		t.Fatal(err)
	}
	unpacked, err := gzip.NewReader(&packed)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	archive := tar.NewReader(unpacked)
	for header, err := archive.Next(); err == nil; header, err = archive.Next() {
		content, _ := io.ReadAll(archive)
		got = append(got, fmt.Sprintf("%s %o %d %s", header.Name, header.Mode, header.Uid, content))
	}
	if want := []string{"man/tffit.1 644 0 page", "tffit 755 0 binary"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
