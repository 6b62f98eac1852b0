package schema

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tffit/tffit/plan/internal/eval"
)

// A Diff is what the arguments of a block do to the object that exists.
type Diff struct {
	Effect Effect
	// Cause is the path of the argument that decided the Effect.
	Cause string
	// After holds the attributes once it has been updated in place.
	After map[string]any
}

type differ struct {
	resource
	before, arguments map[string]any
}

// Compare takes the values that encoding/json decodes, and in the arguments also
// eval.Unknown. The arguments that are named as late count as changed.
func Compare(kind string, before, arguments map[string]any, late []string) Diff {
	described, _ := lookUp(kind)
	d := differ{described, before, arguments}
	diff := Diff{After: maps.Clone(before)}
	for _, name := range d.names("", arguments) {
		if name == "timeouts" {
			continue
		}
		found := d.compare(name, arguments[name], before[name])
		if slices.Contains(late, name) {
			found = found.or(d.changed(name))
		}
		if diff = diff.or(found); found.Effect == None {
			continue
		}
		if diff.After[name] = filledIn(arguments[name], before[name]); arguments[name] == nil {
			diff.After[name] = d.defaults[name]
		}
		if attribute := d.recomputes[name]; attribute != "" {
			diff.After[attribute] = Computed{}
		}
	}
	return diff
}

// filledIn gives nested blocks the attributes that they had and do not set.
func filledIn(written, stored any) any {
	blocks, _ := written.([]any)
	old, _ := stored.([]any)
	if len(blocks) == 0 || len(blocks) != len(old) {
		return written
	}
	blocks = slices.Clone(blocks)
	for i := range blocks {
		block, isBlock := blocks[i].(map[string]any)
		if had, is := old[i].(map[string]any); is && isBlock {
			had = maps.Clone(had)
			for name, value := range block {
				had[name] = filledIn(value, had[name])
			}
			blocks[i] = had
		}
	}
	return blocks
}

// Computed stands in Diff.After for an attribute that the apply works out anew.
type Computed struct{}

func (a Diff) or(b Diff) Diff {
	if b.Effect > a.Effect {
		a.Effect, a.Cause = b.Effect, b.Cause
	}
	return a
}

// names returns the arguments of a block that are written, or that have a default.
func (d differ) names(prefix string, written map[string]any) []string {
	names := slices.Collect(maps.Keys(written))
	for path := range d.defaults {
		if name, inside := strings.CutPrefix(path, prefix); inside && !strings.Contains(name, ".") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d differ) changed(path string) Diff {
	if d.effect != nil {
		if effect := d.effect(path, d.before, d.arguments); effect != None {
			return Diff{Effect: effect, Cause: path}
		}
	}
	for at := path; at != ""; at = at[:max(strings.LastIndex(at, "."), 0)] {
		if slices.Contains(d.inPlace, at) {
			return Diff{Effect: InPlace, Cause: path}
		}
		if slices.Contains(d.replaces, at) {
			return Diff{Effect: Replaces, Cause: path}
		}
	}
	return Diff{Effect: Untold, Cause: path}
}

func (d differ) compare(path string, written, stored any) Diff {
	if list, is := written.([]any); written == nil || written == "" || is && len(list) == 0 {
		var assumed bool
		if written, assumed = d.defaults[path]; !assumed {
			return Diff{}
		}
	}
	if isZero(written) && isZero(stored) {
		return Diff{}
	}
	switch written := written.(type) {
	case eval.Unknown:
		if !written.AtApply && (!Descriptive(path) || d.changed(path).Effect != InPlace) {
			return Diff{Effect: Untold, Cause: path}
		}
	case []any:
		if stored, _ := stored.([]any); len(stored) == len(written) {
			return d.compareLists(path, written, stored)
		}
	case map[string]any:
		stored, _ := stored.(map[string]any)
		return d.compareMaps(path, written, stored)
	case nil:
	default:
		if same := d.same[path]; text(written) == text(stored) || same != nil && stored != nil && same(text(written), text(stored)) {
			return Diff{}
		}
	}
	return d.changed(path)
}

func (d differ) compareMaps(path string, written, stored map[string]any) (diff Diff) {
	for key, value := range stored {
		if _, is := written[key]; !is && value != nil {
			return d.changed(path)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(written)) {
		if written[key] == "" && !isZero(stored[key]) {
			return d.changed(path)
		}
		if written[key] != nil {
			diff = diff.or(d.compare(path, written[key], stored[key]))
		}
	}
	return diff
}

func (d differ) compareLists(path string, written, stored []any) (diff Diff) {
	const longestSearched = 256
	unordered := !slices.Contains(d.ordered, path) && len(stored) <= longestSearched
	var unmatched []any
	stored = slices.Clone(stored)
	for _, item := range written {
		at := -1
		if unordered {
			at = slices.IndexFunc(stored, func(candidate any) bool { return d.compareItems(path, item, candidate).Effect == None })
		}
		if at < 0 {
			unmatched = append(unmatched, item)
		} else {
			stored = slices.Delete(stored, at, at+1)
		}
	}
	for i, item := range unmatched {
		diff = diff.or(d.compareItems(path, item, stored[i]))
	}
	return diff
}

// compareItems takes an object in a list for a nested block, of which the state
// has more attributes than were written.
func (d differ) compareItems(path string, written, stored any) (diff Diff) {
	block, isBlock := written.(map[string]any)
	if !isBlock {
		return d.compare(path, written, stored)
	}
	attributes, _ := stored.(map[string]any)
	for _, name := range d.names(path+".", block) {
		diff = diff.or(d.compare(path+"."+name, block[name], attributes[name]))
	}
	return diff
}

// isZero reports whether providers take the value for the same as none.
func isZero(value any) bool {
	switch value := value.(type) {
	case []any:
		return len(value) == 0
	case map[string]any:
		return len(value) == 0
	case eval.Unknown:
		return false
	}
	return value == nil || value == "" || value == false || value == 0.0
}

func text(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	case bool:
		return strconv.FormatBool(value)
	}
	return ""
}
