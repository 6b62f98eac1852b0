package plan_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/tffit/tffit/plan"
)

// forBothEngines runs a test on the plans that testdata/generate.sh made of a folder.
func forBothEngines(t *testing.T, folder string, test func(*testing.T, *plan.Plan)) {
	for _, engine := range []string{"tofu", "terraform"} {
		t.Run(engine, func(t *testing.T) { test(t, loadFile(t, filepath.Join(folder, engine+".json"))) })
	}
}

func loadFile(t *testing.T, name string) *plan.Plan {
	t.Helper()
	loaded, err := plan.Load(filepath.Join("testdata", name), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func read(text string) (*plan.Plan, error) {
	return plan.Load("-", plan.Options{Stdin: strings.NewReader(text)})
}

// planOf reads a plan that has these JSON members.
func planOf(t *testing.T, members string) *plan.Plan {
	t.Helper()
	loaded, err := read(`{"format_version": "1.2", ` + members + `}`)
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

// changeAt returns the change to the current object at an address.
func changeAt(t *testing.T, p *plan.Plan, address string) *plan.Change {
	t.Helper()
	for _, change := range p.Changes {
		if change.Address.String() == address && change.Deposed == "" {
			return change
		}
	}
	t.Fatalf("the plan has no change at %s", address)
	return nil
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
