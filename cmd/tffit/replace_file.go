package main

import (
	"cmp"
	"crypto/rand"
	"io"
	"os"
	"path/filepath"
)

// replaceFile lets readers see the old content or the new, and never a part.
// It keeps an existing file's permissions, and follows a symbolic link.
func replaceFile(path string, write func(io.Writer) error) error {
	existing, err := os.Stat(path)
	if err == nil && !existing.Mode().IsRegular() {
		return writeInPlace(path, write)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// os.CreateTemp would make the file private, whatever the umask.
	draftPath := filepath.Join(filepath.Dir(path), ".tffit-"+rand.Text())
	draft, err := os.OpenFile(draftPath, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if existing != nil {
		err = draft.Chmod(existing.Mode().Perm())
	}
	if err = cmp.Or(err, write(draft), draft.Sync(), draft.Close()); err == nil {
		err = os.Rename(draftPath, path)
	}
	if err != nil {
		_ = os.Remove(draftPath)
	}
	return err
}

// writeInPlace serves pipes and devices, which a rename would remove.
func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Close())
}
