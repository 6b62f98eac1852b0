package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// attributes are those of a data source, in the types of encoding/json. They
// leave out what the snapshot does not hold.
type attributes = map[string]any

// A dataSource is the provider's way to look up one kind of object.
type dataSource struct {
	noun string
	// makers are the resource types that can make or reveal such an object.
	makers []string
	ask    func(q *cloud.OpenStackQuery, args plan.Value)
	search func(o *cloud.OpenStack, args plan.Value) search
}

// A search is what a data source would be shown, and how it would choose.
type search struct {
	// from is the section that the objects come from.
	from    model.Section
	objects []attributes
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

type criterion func(object attributes, wanted plan.Value) match

func ignored(attributes, plan.Value) match { return yes }

func equals(attribute string) criterion {
	return func(object attributes, wanted plan.Value) match {
		have, known := object[attribute]
		if !known {
			return maybe
		}
		return matchIf(plan.ValueOf(have).Text() == wanted.Text())
	}
}

// namedInDatabase is for a name that the service matches: MySQL ignores case
// and trailing spaces, and other databases do not.
func namedInDatabase(object attributes, wanted plan.Value) match {
	name, _ := object["name"].(string)
	if name != wanted.Text() && strings.EqualFold(strings.TrimRight(name, " "), strings.TrimRight(wanted.Text(), " ")) {
		return maybe
	}
	return matchIf(name == wanted.Text())
}

// holdsAll matches if the list attribute has the wanted value, or each of them.
func holdsAll(attribute string) criterion {
	return func(object attributes, wanted plan.Value) match {
		have, known := object[attribute].([]any)
		if !known {
			return maybe
		}
		items := wanted.Items()
		if len(items) == 0 {
			items = []plan.Value{wanted}
		}
		return matchIf(!slices.ContainsFunc(items, func(item plan.Value) bool { return !slices.Contains(have, any(item.Text())) }))
	}
}

// given lists the arguments that narrow a search. The provider takes zero and
// an empty collection as not given.
func given(args plan.Value) []string {
	return slices.DeleteFunc(args.Keys(), func(name string) bool {
		value := args.Get(name)
		if number, is := value.Int(); is && number == 0 && name != "name" && !strings.HasSuffix(name, "_id") {
			return true
		}
		empty := value.Known() && value.Text() == "" && len(value.Items()) == 0 && len(value.Keys()) == 0
		return empty || value.Unset() || name == "region" || name == "timeouts"
	})
}

func (s search) match(object attributes, args plan.Value, names []string) match {
	result := yes
	for _, name := range names {
		matches := s.criteria[name]
		if matches == nil {
			matches = equals(name)
		}
		if result = min(result, matches(object, args.Get(name))); result == no {
			break
		}
	}
	return result
}

// An outcome has the one object found, or why that cannot be told. With neither,
// the data source fails: it matches none or several.
type outcome struct {
	found   attributes
	doubt   string
	matches []attributes
}

func (s search) run(args plan.Value) outcome {
	if !s.from.OK() {
		return outcome{doubt: s.from.Why()}
	}
	var sure, possible []attributes
	names := given(args)
	for _, object := range s.objects {
		switch s.match(object, args, names) {
		case yes:
			sure = append(sure, object)
		case maybe:
			possible = append(possible, object)
		}
	}
	latest := s.newest != "" && args.Get("most_recent").True()
	const unread = "it may match by something that tffit does not read"
	switch {
	case len(sure) > 1 && !latest:
		return outcome{matches: sure}
	case s.partial && (latest || len(sure) == 0):
		return outcome{doubt: "the provider may be shown more than the snapshot holds"}
	case latest && len(sure) > 0:
		return latestOf(sure, possible, s.newest)
	case len(possible) > 0:
		return outcome{doubt: unread}
	case len(sure) == 1:
		return outcome{found: sure[0]}
	}
	return outcome{}
}

// latestOf needs a sure match that is strictly later than all others.
func latestOf(sure, possible []attributes, attribute string) outcome {
	at := func(object attributes) string { return plan.ValueOf(object[attribute]).Text() }
	latest := slices.MaxFunc(sure, func(a, b attributes) int { return strings.Compare(at(a), at(b)) })
	for _, other := range slices.Concat(sure, possible) {
		if other["id"] != latest["id"] && (at(other) == "" || at(other) >= at(latest)) {
			return outcome{doubt: "which of its matches is the most recent cannot be told"}
		}
	}
	return outcome{found: latest}
}

func readSelector(read *plan.Change) cloud.OpenStackSelector {
	selector := providerSelector(read.Block.Provider)
	selector.Region = cmp.Or(read.After.Get("region").Text(), selector.Region)
	return selector
}

// answer is model.Cloud.Answer.
func answer(snapshot *cloud.Snapshot, read *plan.Change) (map[string]any, bool) {
	source, known := dataSources[read.Address.Type]
	if !known || anyPending(read.After) {
		return nil, false
	}
	o := snapshot.FindOpenStack(readSelector(read))
	if o == nil {
		return nil, false
	}
	found := source.search(o, read.After).run(read.After).found
	if found != nil {
		found["region"] = o.Region
	}
	return found, found != nil
}

func anyPending(value plan.Value) bool {
	return value.Pending() || slices.ContainsFunc(value.Items(), anyPending) ||
		slices.ContainsFunc(value.Keys(), func(name string) bool { return anyPending(value.Get(name)) })
}

// printCriteria gives the arguments as they would be written.
func printCriteria(args plan.Value) string {
	var parts []string
	for _, name := range given(args) {
		if name == "most_recent" || name == "sort" || name == "hidden" {
			continue
		}
		value := args.Get(name)
		if value.Text() != "" {
			parts = append(parts, fmt.Sprintf("%s = %q", name, value.Text()))
		}
		for _, item := range value.Items() {
			parts = append(parts, fmt.Sprintf("%s has %q", name, item.Text()))
		}
		for _, key := range value.Keys() {
			parts = append(parts, fmt.Sprintf("%s.%s = %q", name, key, value.Get(key).Text()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "an empty search")
}

func each[T any](items []T, describe func(T) attributes) []attributes {
	objects := make([]attributes, len(items))
	for i, item := range items {
		objects[i] = describe(item)
	}
	return objects
}

func anyList(texts []string) []any {
	list := make([]any, len(texts))
	for i, text := range texts {
		list[i] = text
	}
	return list
}
