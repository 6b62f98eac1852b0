package gce

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// An excess is a quota that the plan goes over, with the limit that would do.
type excess struct {
	metric
	account       *account
	finding       *model.Finding
	limit, needed int64
}

// raising is offered once for all quotas, since curing one of two cures nothing.
func raising(excesses []excess) model.Remedy {
	var changes []string
	for _, x := range excesses {
		changes = append(changes, fmt.Sprintf("%s from %d to %d", strings.TrimSuffix(x.name+" in "+x.location, " in "), x.limit, x.needed))
	}
	return model.Remedy{
		Suggestion: report.Suggestion{Kind: "raise-quota", Summary: "Ask Google to raise " + strings.Join(changes, " and "), NeedsOperator: true},
		Alter: func(snapshot *cloud.Snapshot) *cloud.Snapshot {
			altered := *snapshot
			altered.GCE = nil
			for _, login := range snapshot.GCE {
				raised := *login
				raised.Scopes = maps.Clone(login.Scopes)
				for _, x := range excesses {
					if scope := raised.Scopes[x.path()].Data; scope != nil && len(scope.Quotas) > 0 {
						quotas := maps.Clone(scope.Quotas)
						quotas[x.name] = cloud.Quota{Limit: x.needed, Used: quotas[x.name].Used}
						raised.Scopes[x.path()] = cloud.Known(&cloud.GCEScope{Quotas: quotas, Zones: scope.Zones})
					}
				}
				altered.GCE = append(altered.GCE, &raised)
			}
			return &altered
		},
	}
}

// smallerGroups offers each group a size that would fit, but never one below
// what it has.
func smallerGroups(excesses []excess) (remedies []model.Remedy) {
	var tooMany ledger[*model.Instance, int64]
	for _, x := range excesses {
		for _, group := range x.account.groups.keys {
			each, members := *x.account.groups.at(group), tooMany.at(group)
			*members = max(*members, (x.needed-x.limit+each-1)/each)
		}
	}
	for _, group := range tooMany.keys {
		had, _ := group.Before.Get("target_size").Int()
		wants, _ := group.After.Get("target_size").Int()
		size := wants - *tooMany.at(group)
		if size < max(had, 1) || group.StateInDoubt() {
			continue
		}
		remedies = append(remedies, model.Remedy{
			Suggestion: report.Suggestion{
				Kind: "set-argument", Resource: group.Address.Resource().String(),
				Summary: fmt.Sprintf("Lower the target_size of %s from %d to %d", group.Address, wants, size),
			},
			Edit: func(change *plan.Change) plan.Value {
				if change != group.Change {
					return change.After
				}
				return change.After.With("target_size", plan.ValueOf(float64(size)))
			},
		})
	}
	return remedies
}

// readOnlyRemedy offers to attach a disk for reading, where that edits only what
// is new and no boot disk.
func readOnlyRemedy(d *disk, wanted []*attachment) []model.Remedy {
	edited := map[*plan.Change]bool{}
	var blocks []string
	for _, a := range wanted {
		// An instance's other disks may well need writing, and only the plan's own values can be edited.
		if a.writer != a.Instance || a.boot || a.Action != plan.Create || a.StateInDoubt() || len(a.After.Get("attached_disk").Items()) > 1 {
			return nil
		}
		if edited[a.Change] = true; !slices.Contains(blocks, a.Address.Block()) {
			blocks = append(blocks, a.Address.Block())
		}
	}
	return []model.Remedy{{
		Suggestion: report.Suggestion{
			Kind: "set-argument", Resource: wanted[0].Address.Resource().String(),
			Summary: fmt.Sprintf(`Attach %s with mode = "READ_ONLY" in %s`, d.link, model.List(blocks)),
			Detail:  []string{"No instance can then write to it."},
		},
		Edit: func(change *plan.Change) plan.Value {
			mode := plan.ValueOf(readOnly)
			switch {
			case !edited[change]:
				return change.After
			case change.Address.Type == attachType:
				return change.After.With("mode", mode)
			}
			return change.After.With("attached_disk", change.After.Get("attached_disk").First().With("mode", mode))
		},
	}}
}
