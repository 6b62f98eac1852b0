package gce

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// An estate is all that the plans have and want in Compute Engine. It spans
// projects, since an instance may attach the disk of another.
type estate struct {
	check     *model.Check
	instances []*model.Instance
	// templates has those that the plans make.
	templates []*model.Instance

	// queries collects what was looked up, if asking is set.
	asking  bool
	queries []*cloud.GCEQuery

	newDisks        []*disk
	disks           map[link]*disk
	diskOf          map[*model.Instance]*disk
	diskOwners      map[link]*model.Instance
	machines        []*machine
	machineOf       map[*model.Instance]*machine
	changedMachines map[link]*machine
	oldMachines     map[link]*model.Instance
	oldGroups       []*machine
	// untold has what may free an amount that is not known, anywhere.
	untold      []*model.Instance
	holds       map[pair]hold
	attachments []*attachment
}

func newEstate(c *model.Check) *estate {
	e := &estate{
		check: c, disks: map[link]*disk{}, diskOf: map[*model.Instance]*disk{}, diskOwners: map[link]*model.Instance{},
		machineOf: map[*model.Instance]*machine{}, changedMachines: map[link]*machine{}, oldMachines: map[link]*model.Instance{},
		holds: map[pair]hold{},
	}
	for _, instance := range c.Instances {
		if instance.Is(consumers...) {
			e.instances = append(e.instances, instance)
		} else if instance.Action.Creates() && instance.Is(templateTypes...) {
			e.templates = append(e.templates, instance)
		}
	}
	return e
}

// A ledger keeps values in the order in which their keys first came.
type ledger[K comparable, V any] struct {
	keys   []K
	values map[K]*V
}

func (l *ledger[K, V]) at(key K) *V {
	if l.values[key] == nil {
		if l.values == nil {
			l.values = map[K]*V{}
		}
		l.keys, l.values[key] = append(l.keys, key), new(V)
	}
	return l.values[key]
}
