package plan

import (
	"os"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// These tests compare with what OpenTofu did; see testdata/hcl/record.sh.
const recorded = "testdata/hcl/recorded/"

func recordedPlan(t *testing.T, name string) *Plan {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	p, err := fromJSON(data)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func wholePlan(t *testing.T, in hclInput) *Plan {
	t.Helper()
	p, err := fromHCL(in)
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Gaps) > 0 {
		t.Fatalf("gaps: %+v", p.Gaps)
	}
	return p
}

func recordedState(t *testing.T, name string) *state {
	t.Helper()
	s, err := readState(recorded + name)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// followLinks replaces each unknown by the id that the apply gave its one link.
func followLinks(t *testing.T, p *Plan, applied *state) {
	for _, change := range p.Changes {
		var follow func(value Value) any
		follow = func(value Value) any {
			switch raw := value.raw.(type) {
			case *unknown:
				if len(raw.links) != 1 || raw.links[0].Guessed {
					return raw.links
				}
				return applied.objects[raw.links[0].Address].attributes["id"]
			case map[string]any:
				object := map[string]any{}
				for name := range raw {
					object[name] = follow(value.Get(name))
				}
				return object
			case []any:
				list := []any{}
				for _, item := range value.Items() {
					list = append(list, follow(item))
				}
				return list
			}
			return value.raw
		}
		if diff := cmp.Diff(applied.objects[change.Address].attributes["input"], follow(change.After.Get("input"))); diff != "" {
			t.Errorf("%s, -applied +ours:\n%s", change.Address, diff)
		}
	}
}

func TestValuesAndLinksAreThoseOfTheApply(t *testing.T) {
	planned, applied := recordedPlan(t, recorded+"language.plan.json"), recordedState(t, "language.tfstate")
	p := wholePlan(t, hclInput{Dir: "testdata/hcl/language"})
	if diff := cmp.Diff(outline(planned), outline(p)); diff != "" {
		t.Fatalf("-plan +HCL:\n%s", diff)
	}
	followLinks(t, p, applied)
	merged, mismatch := planned.withHCL(hclInput{Dir: "testdata/hcl/language"})
	if mismatch != "" {
		t.Fatal(mismatch)
	}
	followLinks(t, merged, applied)
}

func TestDependenciesAreThoseOfTheApply(t *testing.T) {
	config, err := hclInput{Dir: "testdata/hcl/language"}.load()
	if err != nil {
		t.Fatal(err)
	}
	for address, object := range recordedState(t, "language.tfstate").objects {
		block := config.Blocks[address.Block()]
		if ours := config.Ancestors(block); !slices.Equal(ours, object.dependedOn) {
			t.Errorf("%s depends on %v, not %v", address, object.dependedOn, ours)
		}
		if block.CreateFirst != object.createFirst {
			t.Errorf("%s: create_before_destroy is %t", address, object.createFirst)
		}
	}
}

func TestNothingChangesAfterTheApply(t *testing.T) {
	for _, name := range []string{"language.tfstate", "language.shown.json"} {
		for _, change := range wholePlan(t, hclInput{Dir: "testdata/hcl/language", StateFile: recorded + name}).Changes {
			if change.Action != NoOp {
				t.Errorf("with %s: %s %s", name, change.Action, change.Address)
			}
		}
	}
}

func TestActionsOnAStateAreThoseOfThePlan(t *testing.T) {
	p := wholePlan(t, hclInput{Dir: "testdata/hcl/state", StateFile: recorded + "state.tfstate"})
	if diff := cmp.Diff(outline(recordedPlan(t, recorded+"state.plan.json")), outline(p)); diff != "" {
		t.Errorf("-plan +HCL:\n%s", diff)
	}
}

// The OpenStack provider made this plan; see testdata/hcl/record_removed.sh.
func TestRemovingAnArgumentHasTheEffectThatTheProviderGivesIt(t *testing.T) {
	planned := recordedPlan(t, recorded+"removed.plan.json")
	in := hclInput{Dir: "testdata/hcl/removed", StateFile: recorded + "removed.tfstate"}
	for name, variable := range planned.source.doc.Variables {
		in.Variables = append(in.Variables, Variable{Name: name, Value: Value{variable.Value}.text()})
	}
	if diff := cmp.Diff(outline(planned), outline(wholePlan(t, in))); diff != "" {
		t.Errorf("-plan +HCL:\n%s", diff)
	}
}

func TestPlansOfBothEnginesMatchTheirHCL(t *testing.T) {
	for _, dir := range []string{"testdata/actions", "testdata/counts", "testdata/links"} {
		for _, name := range []string{"/tofu.json", "/terraform.json"} {
			if _, mismatch := recordedPlan(t, dir+name).withHCL(hclInput{Dir: dir}); mismatch != "" {
				t.Errorf("%s: %s", dir+name, mismatch)
			}
		}
	}
}
