package gce

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

// An excess is a quota that the plan goes over, with the limit that would do.
type excess struct {
	metric
	// perMember has what one member of each growing group takes of it.
	perMember     map[*apply.Instance]int64
	finding       *rule.Finding
	limit, needed int64
}

// raising is offered once for all quotas, since curing one of two cures nothing.
func raising(excesses []excess) rule.Remedy {
	var changes []string
	for _, x := range excesses {
		name := x.name
		if x.location != "" {
			name += " in " + x.location
		}
		changes = append(changes, fmt.Sprintf("%s from %d to %d", name, x.limit, x.needed))
	}
	suggestion := report.Suggestion{
		Kind:          "raise-quota",
		Summary:       "Ask Google to raise " + strings.Join(changes, " and "),
		NeedsOperator: true,
	}
	return rule.Remedy{Suggestion: suggestion, Alter: func(snapshot *cloud.Snapshot) *cloud.Snapshot {
		altered := *snapshot
		altered.GCE = nil
		for _, login := range snapshot.GCE {
			altered.GCE = append(altered.GCE, withRaisedQuotas(*login, excesses))
		}
		return &altered
	}}
}

func withRaisedQuotas(login cloud.GCE, excesses []excess) *cloud.GCE {
	login.Scopes = maps.Clone(login.Scopes)
	for _, x := range excesses {
		scope, _ := rule.Read(login.Scopes[x.path()], "", rule.Cure{}).Get(rule.Aside)
		if scope != nil && len(scope.Quotas) > 0 {
			quotas := maps.Clone(scope.Quotas)
			quotas[x.name] = cloud.Quota{Limit: x.needed, Used: quotas[x.name].Used}
			login.Scopes[x.path()] = cloud.Known(&cloud.GCEScope{Quotas: quotas, Zones: scope.Zones})
		}
	}
	return &login
}

// smallerGroups offers each group a size that would fit, but never one below what it has.
func smallerGroups(excesses []excess) (remedies []rule.Remedy) {
	tooMany := map[*apply.Instance]int64{}
	for _, x := range excesses {
		for group, each := range x.perMember {
			tooMany[group] = max(tooMany[group], (x.needed-x.limit+each-1)/each)
		}
	}
	inOrder := func(a, b *apply.Instance) int { return int(a.Take - b.Take) }
	for _, group := range slices.SortedFunc(maps.Keys(tooMany), inOrder) {
		wanted, _ := rule.Arg(group, "target_size").Int().Get(rule.Aside)
		size := wanted - tooMany[group]
		if size < max(group.Prior("target_size").Int(), 1) || group.StateInDoubt() {
			continue
		}
		suggestion := report.Suggestion{
			Kind:     "set-argument",
			Resource: group.Address.Resource().String(),
			Summary:  fmt.Sprintf("Lower the target_size of %s from %d to %d", group.Address, wanted, size),
		}
		remedies = append(remedies, rule.Remedy{Suggestion: suggestion, Edit: func(change *plan.Change) plan.Value {
			if change != group.Change {
				return change.After
			}
			return change.After.With("target_size", plan.ValueOf(float64(size)))
		}})
	}
	return remedies
}
