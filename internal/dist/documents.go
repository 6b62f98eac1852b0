package main

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// stageDocuments writes all that is the same on every system.
func stageDocuments() error {
	if err := os.CopyFS(filepath.Join(stage, "docs"), os.DirFS("docs")); err != nil {
		return err
	}
	files := map[string]func() ([]byte, error){
		"README.md":            func() ([]byte, error) { return os.ReadFile("README.md") },
		"LICENSE":              func() ([]byte, error) { return os.ReadFile("LICENSE") },
		"THIRD-PARTY-LICENSES": libraryLicenses,
	}
	for shell, name := range map[string]string{"bash": "tffit.bash", "zsh": "_tffit", "fish": "tffit.fish", "powershell": "tffit.ps1"} {
		files["completions/"+name] = func() ([]byte, error) { return tffit("completion", shell) }
	}
	for name, produce := range files {
		content, err := produce()
		if err != nil {
			return err
		}
		path := filepath.Join(stage, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, content, 0o644)); err != nil {
			return err
		}
	}
	return stageManPages()
}

func tffit(args ...string) ([]byte, error) {
	return goCommand(nil, append([]string{"run", "-trimpath", linkFlags(), "./cmd/tffit"}, args...)...)
}

func stageManPages() error {
	folder := filepath.Join(stage, "man")
	if _, err := tffit("man", folder); err != nil {
		return err
	}
	pages, err := os.ReadDir(folder)
	for _, page := range pages {
		err = cmp.Or(err, compress(filepath.Join(folder, page.Name())))
	}
	return err
}

func compress(path string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err = w.Write(content)
	return cmp.Or(err, w.Close(), os.WriteFile(path+".gz", packed.Bytes(), 0o644), os.Remove(path))
}

var licenseName = regexp.MustCompile(`(?i)^(licen[cs]e|notice|copying)`)

// libraryLicenses collects the texts that must travel with the linked libraries.
func libraryLicenses() ([]byte, error) {
	root, err := goCommand(nil, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	modules := []string{"Go\t" + strings.TrimSpace(string(root))}
	for target := range strings.FieldsSeq(*targets) {
		system, _, _ := strings.Cut(target, "/")
		listed, err := goCommand([]string{"GOOS=" + system}, "list", "-deps", "-f",
			"{{if not (or .Standard .Module.Main)}}{{.Module}}\t{{.Module.Dir}}{{end}}", "./cmd/tffit")
		if err != nil {
			return nil, err
		}
		modules = append(modules, strings.Split(strings.TrimSpace(string(listed)), "\n")...)
	}
	slices.Sort(modules)
	var texts []byte
	for _, line := range slices.Compact(modules) {
		module, folder, _ := strings.Cut(line, "\t")
		files, err := os.ReadDir(folder)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			if file.IsDir() || !licenseName.MatchString(file.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folder, file.Name()))
			if err != nil {
				return nil, err
			}
			texts = fmt.Appendf(texts, "===== %s: %s =====\n\n%s\n", module, file.Name(), text)
		}
	}
	return texts, nil
}
