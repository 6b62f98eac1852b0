package ruletest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// An Input makes the plan of a case.
type Input func(t testing.TB) *plan.Plan

// Load reads a file or a folder, as `tffit check` does.
func Load(path string, options plan.Options) Input {
	return func(t testing.TB) *plan.Plan {
		t.Helper()
		p, err := plan.Load(path, options)
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
}

// Text reads plan JSON or Kubernetes YAML.
func Text(text string) Input {
	return func(t testing.TB) *plan.Plan {
		t.Helper()
		return Load("-", plan.Options{Stdin: strings.NewReader(text)})(t)
	}
}

// HCL reads a configuration with no state. In it, the word LATER stands for a value
// that only the apply gives.
func HCL(source string) Input { return HCLWithState(source, "") }

// HCLWithState is HCL with the text of a state file.
func HCLWithState(source, state string) Input {
	if strings.Contains(source, "LATER") {
		source = strings.ReplaceAll(source, "LATER", "random_id.later.hex") + "\n" + `resource "random_id" "later" {}`
	}
	return func(t testing.TB) *plan.Plan {
		t.Helper()
		dir := t.TempDir()
		for name, text := range map[string]string{"main.tf": source, "terraform.tfstate": state} {
			if text == "" {
				continue
			}
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		return Load(dir, plan.Options{})(t)
	}
}

// Changes makes a plan of these changes, whose values are all known.
func Changes(changes ...[]*plan.Change) Input {
	return func(testing.TB) *plan.Plan { return &plan.Plan{Name: "test", Changes: slices.Concat(changes...)} }
}

// Creates returns n new instances of a resource such as "aws_instance.web". Their
// arguments are written in JSON.
func Creates(resource string, n int, after string) []*plan.Change {
	resourceType, name, _ := strings.Cut(resource, ".")
	provider, _, _ := strings.Cut(resourceType, "_")
	block := &plan.Block{Provider: &plan.Provider{Name: provider}, Repeat: "count"}
	changes := make([]*plan.Change, n)
	for i := range changes {
		changes[i] = &plan.Change{
			Address: plan.Address{Type: resourceType, Name: name, Key: fmt.Sprintf("[%d]", i)},
			Action:  plan.Create,
			After:   Value(after),
			Block:   block,
		}
	}
	return changes
}

// Existing is Creates for one instance that exists already.
func Existing(resource string, action plan.Action, before, after string) []*plan.Change {
	changes := Creates(resource, 1, after)
	changes[0].Action = action
	changes[0].Before = Value(before)
	return changes
}

// Value reads JSON. The empty text is null.
func Value(text string) plan.Value {
	var decoded any
	if text != "" {
		if err := json.Unmarshal([]byte(text), &decoded); err != nil {
			panic(fmt.Sprintf("%v in %s", err, text))
		}
	}
	return plan.ValueOf(decoded)
}

// ReadFile returns the file at the joined path, and ends the test on an error.
func ReadFile(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// ReadSnapshot is ReadFile for a snapshot.
func ReadSnapshot(t testing.TB, path ...string) *cloud.Snapshot {
	t.Helper()
	return decode(t, ReadFile(t, path...))
}

// EachFolder runs a subtest for each scenario below a lab's folder.
func EachFolder(t *testing.T, dir string, test func(t *testing.T, folder string)) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil || len(entries) == 0 {
		t.Fatalf("no scenarios in %s: %v", dir, err)
	}
	for _, entry := range entries {
		t.Run(entry.Name(), func(t *testing.T) { test(t, filepath.Join(dir, entry.Name())) })
	}
}

// InRepository joins a path to the root of the repository, so that it is the same
// from every package's tests.
func InRepository(path ...string) string {
	root := "."
	// No package lies deeper than this.
	for range 8 {
		if _, err := os.Stat(filepath.Join(root, "go.mod")); err == nil {
			break
		}
		root = filepath.Join(root, "..")
	}
	return filepath.Join(append([]string{root}, path...)...)
}

// EveryTypeHasARow fails the test for each type in the file that a cloud's table
// lacks. The file has a type on each line, and comments after "#".
func EveryTypeHasARow(t *testing.T, file string, roleOf func(string) rule.Role) {
	t.Helper()
	checked := 0
	for line := range strings.Lines(string(ReadFile(t, file))) {
		name := strings.TrimSpace(line)
		if name == "" || strings.HasPrefix(name, "#") {
			continue
		}
		checked++
		if role := roleOf(name); role == rule.NoRow || role == rule.Foreign {
			t.Errorf("%s has no row", name)
		}
	}
	if checked == 0 {
		t.Errorf("%s lists no type", file)
	}
}

// WithState is HCL with a state, whose objects are written as "TYPE.NAME ATTRIBUTES".
// The attributes are the inside of a JSON object.
func WithState(source string, objects ...string) Input {
	var resources []string
	for _, object := range objects {
		address, attributes, _ := strings.Cut(object, " ")
		resourceType, name, _ := strings.Cut(address, ".")
		const resource = `{"mode": "managed", "type": %q, "name": %q, "instances": [{"attributes": {%s}}]}`
		resources = append(resources, fmt.Sprintf(resource, resourceType, name, attributes))
	}
	return HCLWithState(source, `{"version": 4, "resources": [`+strings.Join(resources, ",")+"]}")
}
