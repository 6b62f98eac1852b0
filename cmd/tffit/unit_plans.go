package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Terragrunt's --json-out-dir writes a file of this name for each unit.
const unitPlanName = "tfplan.json"

// withUnitPlans replaces each folder of Terragrunt's plans by the plans in it.
func withUnitPlans(paths []string) (expanded []string) {
	for _, path := range paths {
		if plans := unitPlansIn(path); len(plans) > 0 {
			expanded = append(expanded, plans...)
		} else {
			expanded = append(expanded, path)
		}
	}
	return expanded
}

// unitPlansIn finds none in a configuration, which is an input by itself.
func unitPlansIn(folder string) (plans []string) {
	entries, err := os.ReadDir(folder)
	if err != nil || slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return isConfiguration(entry.Name()) }) {
		return nil
	}
	_ = fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			// A unit must not be left out in silence: loading it says what is wrong.
			plans = append(plans, filepath.Join(folder, path, unitPlanName))
		case entry.IsDir() && slices.Contains([]string{".git", ".terraform", ".terragrunt-cache"}, entry.Name()):
			return fs.SkipDir
		case entry.Name() == unitPlanName:
			plans = append(plans, filepath.Join(folder, path))
		}
		return nil
	})
	return plans
}

func isConfiguration(name string) bool {
	extension := filepath.Ext(strings.TrimSuffix(name, ".json"))
	return extension == ".tf" || extension == ".tofu"
}
