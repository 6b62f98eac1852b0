package main

import (
	"cmp"
	"os"
	"path/filepath"
)

// startFolder is the working folder before -chdir.
var startFolder, _ = os.Getwd()

// foldersToRoot lists the working folder and its parents up to the root of the
// git repository. It returns nil outside one.
func foldersToRoot() (folders []string) {
	folder, err := os.Getwd()
	for err == nil {
		folders = append(folders, folder)
		if _, err := os.Stat(filepath.Join(folder, ".git")); err == nil {
			return folders
		}
		if folder == filepath.Dir(folder) {
			break
		}
		folder = filepath.Dir(folder)
	}
	return nil
}

// inRepository returns a file's path from the root of the repository, which is
// how code hosts name it.
func inRepository(path string) (string, bool) {
	root := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), startFolder)
	if folders := foldersToRoot(); folders != nil {
		root = folders[len(folders)-1]
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", false
	}
	relative, err := filepath.Rel(resolved(root), resolved(path))
	return filepath.ToSlash(relative), err == nil && filepath.IsLocal(relative)
}

func resolved(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
