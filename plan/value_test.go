package plan_test

import (
	"testing"

	"github.com/tffit/tffit/plan"
)

func TestUnknownUnsetAndHidden(t *testing.T) {
	type state struct {
		Known, Unset, Pending, Hidden bool
		Links                         int
	}
	var (
		given    = state{Known: true}
		null     = state{Known: true, Unset: true}
		computed = state{Unset: true}
		linked   = state{Pending: true, Links: 1}
		hidden   = state{Pending: true, Hidden: true}
	)
	server := changeAt(t, loadFile(t, "blocks.json"), "cloud_server.web").After
	for name, test := range map[string]struct {
		value plan.Value
		want  state
	}{
		"constant":                     {server.Get("name"), given},
		"null":                         {server.Get("key"), null},
		"empty string":                 {server.Get("note"), null},
		"no such attribute":            {server.Get("nothing").First().Get("deeper"), null},
		"left to the cloud":            {server.Get("id"), computed},
		"expression that came to null": {server.Get("zone"), computed},
		"only the new one is a link":   {server.Get("either"), linked},
		"attribute of an unknown":      {server.Get("either").Get("part"), linked},
		"known list item":              {server.Get("groups").Items()[0], given},
		"unknown list item":            {server.Get("groups").Items()[1], linked},
		"set in a static block":        {server.Get("network").First().Get("port"), linked},
		"left out of a static block":   {server.Get("network").First().Get("mac"), computed},
		"known in a dynamic block":     {server.Get("disk").First().Get("size"), given},
		"unknown in a dynamic block":   {server.Get("disk").First().Get("uuid"), hidden},
	} {
		v := test.value
		expect(t, name, state{v.Known(), v.Unset(), v.Pending(), v.Hidden(), len(v.Links())}, test.want)
	}
}

func TestValueConversions(t *testing.T) {
	for _, test := range []struct {
		decoded any
		text    string
		number  int64
		whole   bool
	}{
		{20.0, "20", 20, true},
		{"20", "20", 20, true},
		{1.5, "1.5", 0, false},
		{1e18, "1000000000000000000", 0, false},
		{"99999999999999999", "99999999999999999", 0, false},
		{true, "true", 0, false},
		{nil, "", 0, false},
		{[]any{1.0}, "", 0, false},
	} {
		value := plan.ValueOf(test.decoded)
		if number, whole := value.Int(); value.Text() != test.text || number != test.number || whole != test.whole {
			t.Errorf("%#v: got %q, %d, %t; want %+v", test.decoded, value.Text(), number, whole, test)
		}
	}
}

func TestWithLeavesTheOriginal(t *testing.T) {
	original := plan.ValueOf(map[string]any{"size": 1.0})
	changed := original.With("name", plan.ValueOf("a"))
	expect(t, "original", original.Keys(), []string{"size"})
	expect(t, "copy", changed.Keys(), []string{"name", "size"})
}
