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

// Computed stands in Diff.After for an attribute that the apply works out anew.
type Computed struct{}

type differ struct {
	resource
	before, arguments map[string]any
}

// Compare takes the values that encoding/json decodes, and in the arguments also
// eval.Unknown. The arguments that are named as late count as changed.
func Compare(kind string, before, arguments map[string]any, late []string) Diff {
	return lookUp(kind).diff(before, arguments, late)
}

func (r resource) diff(before, arguments map[string]any, late []string) Diff {
	d := differ{r, before, arguments}
	diff := Diff{After: maps.Clone(before)}
	for _, name := range d.names("", arguments, before) {
		if name == "timeouts" {
			continue
		}
		found := d.compare(name, arguments[name], before[name])
		if slices.Contains(late, name) {
			found = found.or(d.changed(name))
		}
		if found.Effect == None {
			continue
		}
		diff = diff.or(found)
		diff.After[name] = d.updated(name, arguments[name], before[name])
		if attribute, has := d.recomputes[name]; has {
			diff.After[attribute] = Computed{}
		}
	}
	return diff
}

// updated returns an argument as an update leaves it. Nested blocks keep the
// computed attributes that they had.
func (d differ) updated(path string, written, stored any) any {
	if written == nil {
		value, _ := d.leftOut(path)
		return value
	}
	blocks, _ := written.([]any)
	old, _ := stored.([]any)
	if len(blocks) == 0 || len(blocks) != len(old) || d.isWrapped(path) {
		return written
	}
	blocks = slices.Clone(blocks)
	for i := range blocks {
		block, isBlock := blocks[i].(map[string]any)
		had, wasBlock := old[i].(map[string]any)
		if !isBlock || !wasBlock {
			continue
		}
		filled := maps.Clone(had)
		for _, name := range d.names(path+".", block, had) {
			filled[name] = d.updated(path+"."+name, block[name], had[name])
		}
		blocks[i] = filled
	}
	return blocks
}

func (d differ) isWrapped(path string) bool { return slices.Contains(d.wrapped, path) }

func (a Diff) or(b Diff) Diff {
	if b.Effect > a.Effect {
		a.Effect = b.Effect
		a.Cause = b.Cause
	}
	return a
}

// names returns the arguments of a block that are written, or that being left out resets.
func (d differ) names(prefix string, written, stored map[string]any) []string {
	names := slices.Collect(maps.Keys(written))
	for name, value := range stored {
		// A state has no value for an argument that is newer than its provider.
		if value == nil || value == "" {
			continue
		}
		if _, resets := d.leftOut(prefix + name); resets {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (d differ) changed(path string) Diff {
	if d.effect != nil {
		effect := d.effect(path, d.before, d.arguments)
		if effect != None {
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
	return Diff{Effect: Unknown, Cause: path}
}

func (d differ) compare(path string, written, stored any) Diff {
	list, isList := written.([]any)
	if written == nil || written == "" || isList && len(list) == 0 {
		value, resets := d.leftOut(path)
		if !resets && !d.isWrapped(path) || stored == nil || stored == "" {
			return Diff{}
		}
		written = value
	}
	if isZero(written) && isZero(stored) {
		return Diff{}
	}
	switch written := written.(type) {
	case nil:
		return d.changed(path)
	case eval.Unknown:
		return d.compareUnknown(path, written)
	case []any:
		stored, _ := stored.([]any)
		return d.compareLists(path, written, stored)
	case map[string]any:
		stored, _ := stored.(map[string]any)
		return d.compareMaps(path, written, stored)
	}
	same := d.same[path]
	if text(written) == text(stored) || same != nil && stored != nil && same(text(written), text(stored)) {
		return Diff{}
	}
	return d.changed(path)
}

// compareUnknown counts as changed what a real plan does not know either. Any other
// value may be the same or not, which matters unless the change would be harmless.
func (d differ) compareUnknown(path string, written eval.Unknown) Diff {
	changed := d.changed(path)
	argument, _, _ := strings.Cut(path, ".")
	if written.AtApply || Descriptive(argument) && changed.Effect == InPlace {
		return changed
	}
	return Diff{Effect: Unknown, Cause: path}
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
	if len(written) != len(stored) {
		return d.changed(path)
	}
	unordered := !slices.Contains(d.ordered, path) && len(stored) <= longestSearched
	var unmatched []any
	stored = slices.Clone(stored)
	for _, item := range written {
		at := -1
		if unordered {
			at = slices.IndexFunc(stored, func(candidate any) bool {
				return d.compareItems(path, item, candidate).Effect == None
			})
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
	if !isBlock || d.isWrapped(path) {
		return d.compare(path, written, stored)
	}
	attributes, _ := stored.(map[string]any)
	for _, name := range d.names(path+".", block, attributes) {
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
