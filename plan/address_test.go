package plan_test

import (
	"encoding/json"
	"os"
	"slices"
	"testing"

	"github.com/tffit/tffit/plan"
)

func TestAddressesPrintAsTheEnginePrintsThem(t *testing.T) {
	forBothEngines(t, "links", func(t *testing.T, p *plan.Plan) {
		data, err := os.ReadFile(p.Name)
		if err != nil {
			t.Fatal(err)
		}
		var document struct {
			Changes []struct{ Address string } `json:"resource_changes"`
		}
		if err := json.Unmarshal(data, &document); err != nil {
			t.Fatal(err)
		}
		expect(t, "number of changes", len(p.Changes), len(document.Changes))
		for _, change := range document.Changes {
			changeAt(t, p, change.Address)
		}
	})
}

func TestAddressParts(t *testing.T) {
	address := plan.Address{Module: `module.a["x].y"].module.b[2]`, Data: true, Type: "t", Name: "n", Key: "[10]"}
	expect(t, "resource", address.Resource().String(), `module.a["x].y"].module.b[2].data.t.n`)
	expect(t, "block", address.Block(), "module.a.module.b.data.t.n")
	if index, counted := address.Index(); index != 10 || !counted {
		t.Errorf("got index %d, %t; want 10", index, counted)
	}
	if _, counted := (plan.Address{Key: `["10"]`}).Index(); counted {
		t.Error("a for_each key was taken for an index")
	}
}

func TestAddressesSortForReading(t *testing.T) {
	want := []plan.Address{
		{Data: true, Type: "z", Name: "z"},
		{Type: "a", Name: "a", Key: "[2]"},
		{Type: "a", Name: "a", Key: "[10]"},
		{Type: "a", Name: "b", Key: `["long"]`},
		{Type: "a", Name: "b", Key: `["z"]`},
		{Module: "module.m[2]", Type: "a", Name: "a"},
		{Module: "module.m[10]", Type: "a", Name: "a"},
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, plan.Address.Compare)
	expect(t, "order", got, want)
}
