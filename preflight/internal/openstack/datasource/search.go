package datasource

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// attributes are those of a data source, in the types of encoding/json. They leave
// out what the snapshot does not hold.
type attributes = map[string]any

func textOf(object attributes, name string) string { return valueOf(object, name).text() }

func valueOf(object attributes, name string) value { return value{plan.ValueOf(object[name])} }

// A search is what a data source would be shown, and how it would choose.
type search struct {
	objects rule.Fact[[]attributes]
	// partial means that the provider may be shown more than these.
	partial bool
	// criteria are for the arguments that do more than equal the attribute of their name.
	criteria map[string]criterion
	// newest, if not empty, is the attribute by which the latest of several is taken.
	newest string
}

// A match is whether an object matches. The snapshot lacks some attributes.
type match int

const (
	no match = iota
	maybe
	yes
)

func matchIf(matches bool) match {
	if matches {
		return yes
	}
	return no
}

type criterion func(object attributes, wanted value) match

func ignored(attributes, value) match { return yes }

func equals(attribute string) criterion {
	return func(object attributes, wanted value) match {
		if _, known := object[attribute]; !known {
			return maybe
		}
		return matchIf(textOf(object, attribute) == wanted.text())
	}
}

func atLeast(attribute string) criterion {
	return func(object attributes, wanted value) match {
		return matchIf(valueOf(object, attribute).number() >= wanted.number())
	}
}

func atMost(attribute string) criterion {
	return func(object attributes, wanted value) match {
		return matchIf(valueOf(object, attribute).number() <= wanted.number())
	}
}

// namedInDatabase is for a name that the service matches. MySQL ignores case and
// trailing spaces, and other databases do not.
func namedInDatabase(object attributes, wanted value) match {
	name := textOf(object, "name")
	if name == wanted.text() {
		return yes
	}
	if strings.EqualFold(strings.TrimRight(name, " "), strings.TrimRight(wanted.text(), " ")) {
		return maybe
	}
	return no
}

// holdsAll matches if the list attribute has the wanted value, or each of them.
func holdsAll(attribute string) criterion {
	return func(object attributes, wanted value) match {
		have, known := object[attribute].([]any)
		if !known {
			return maybe
		}
		items := wanted.items()
		if len(items) == 0 {
			items = []value{wanted}
		}
		lacking := func(item value) bool { return !slices.Contains(have, any(item.text())) }
		return matchIf(!slices.ContainsFunc(items, lacking))
	}
}

func (s search) match(object attributes, arguments value, names []string) match {
	result := yes
	for _, name := range names {
		matches := s.criteria[name]
		if matches == nil {
			matches = equals(name)
		}
		result = min(result, matches(object, arguments.get(name)))
		if result == no {
			break
		}
	}
	return result
}

// run returns what the provider would choose from. It succeeds with exactly one.
func (s search) run(arguments value) rule.Fact[[]attributes] {
	return rule.Then(s.objects, func(objects []attributes) rule.Fact[[]attributes] {
		var sure, possible []attributes
		names := arguments.criteria()
		for _, object := range objects {
			switch s.match(object, arguments, names) {
			case yes:
				sure = append(sure, object)
			case maybe:
				possible = append(possible, object)
			}
		}
		latest := s.newest != "" && arguments.get("most_recent").isTrue()
		switch {
		case len(sure) > 1 && !latest:
		case s.partial && (latest || len(sure) == 0):
			return rule.Unknown[[]attributes](mayBeShownMore)
		case latest && len(sure) > 0:
			return latestOf(sure, possible, s.newest)
		case len(possible) > 0:
			return rule.Unknown[[]attributes](mayMatchByUnread)
		}
		return rule.Known(sure)
	})
}

// latestOf needs a sure match that is strictly later than all others.
func latestOf(sure, possible []attributes, attribute string) rule.Fact[[]attributes] {
	at := func(object attributes) string { return textOf(object, attribute) }
	latest := slices.MaxFunc(sure, func(a, b attributes) int { return strings.Compare(at(a), at(b)) })
	for _, other := range slices.Concat(sure, possible) {
		if other["id"] != latest["id"] && (at(other) == "" || at(other) >= at(latest)) {
			return rule.Unknown[[]attributes](latestUnknown)
		}
	}
	return rule.Known([]attributes{latest})
}

var (
	useID            = rule.Cure{Text: "check a plan instead, or give the id in place of the data source"}
	mayBeShownMore   = rule.Limitation{Text: "the provider may be shown more than the snapshot holds", CuredBy: useID}
	mayMatchByUnread = rule.Limitation{Text: "it may match by something that tffit does not read", CuredBy: useID}
	latestUnknown    = rule.Limitation{Text: "which of its matches is the most recent cannot be told", CuredBy: useID}
)

func describeEach[T any](list rule.Fact[[]T], describe func(T) attributes) rule.Fact[[]attributes] {
	return rule.Map(list, func(items []T) []attributes {
		objects := make([]attributes, len(items))
		for i, item := range items {
			objects[i] = describe(item)
		}
		return objects
	})
}

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
