package gce

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A metric is one quota of a region or a project.
type metric struct {
	place
	name string
}

// A use is an amount of a metric.
type use struct {
	metric
	amount int64
	// unconfirmed means that it is only thought to count.
	unconfirmed bool
	// optional means that a project without the metric has no such limit.
	optional bool
}

// cpuMetrics has the series whose metric is confirmed.
var cpuMetrics = map[string]string{
	"n1": "CPUS", "e2": "CPUS", "f1": "CPUS", "g1": "CPUS",
	"n2": "N2_CPUS", "n2d": "N2D_CPUS", "c2": "C2_CPUS", "m1": "M1_CPUS", "m2": "M2_CPUS",
}

var diskMetrics = map[string]string{
	"pd-standard": "DISKS_TOTAL_GB", "pd-balanced": "SSD_TOTAL_GB", "pd-ssd": "SSD_TOTAL_GB", "hyperdisk-balanced": "HDB_TOTAL_GB",
}

// defaultDiskTypes has the series whose default type of disk is confirmed.
var defaultDiskTypes = map[string]string{
	"n1": "pd-standard", "n2": "pd-standard", "c3": "pd-balanced", "c3d": "pd-balanced", "m3": "pd-balanced",
	"n4": "hyperdisk-balanced", "c4": "hyperdisk-balanced",
}

const localSSDSizeGB = 375

func (e *estate) quotas(instance *model.Instance, at place) map[string]cloud.Quota {
	if scope := lookUp(e, instance, at.path(), onScopes).Data; scope != nil {
		return scope.Quotas
	}
	return nil
}

// machineUse returns what one machine draws, apart from its disks.
func (e *estate) machineUse(m *machine) []use {
	region := m.link.region()
	uses := []use{{metric: metric{region, "INSTANCES"}, amount: 1, optional: true}}
	if m.stopped {
		return uses
	}
	uses = append(uses, use{metric: metric{region, "IN_USE_ADDRESSES"}, amount: m.addresses, optional: true})
	if m.kind == nil || m.cpusUntold || m.prepaid != "" {
		return uses
	}
	// Spot instances draw on quotas of their own, in a project that has been given any.
	spot := func(name, own string) string {
		if m.preemptible && e.quotas(m.Instance, region)[own].Limit != 0 {
			return own
		}
		return name
	}
	name, confirmed := cpuMetrics[series(m.machineType)]
	name = spot(cmp.Or(name, strings.ToUpper(series(m.machineType))+"_CPUS"), "PREEMPTIBLE_CPUS")
	sure := m.kind.CPUs
	if m.kind.SharedCPU {
		sure = 1
	}
	for _, cpus := range []use{{amount: sure, unconfirmed: m.preemptible}, {amount: m.kind.CPUs - sure, unconfirmed: true}} {
		uses = append(uses,
			use{metric: metric{region, name}, amount: cpus.amount, unconfirmed: cpus.unconfirmed || !confirmed},
			use{metric: metric{region.global(), "CPUS_ALL_REGIONS"}, amount: cpus.amount, unconfirmed: cpus.unconfirmed, optional: true})
	}
	gpus := m.accelerators
	if len(m.kind.Accelerators) > 0 {
		gpus = m.kind.Accelerators
	}
	for _, gpu := range slices.Sorted(maps.Keys(gpus)) {
		name := strings.ToUpper(strings.NewReplacer("tesla-", "", "-", "_").Replace(gpu)) + "_GPUS"
		uses = append(uses,
			use{metric: metric{region, spot(name, "PREEMPTIBLE_"+name)}, amount: gpus[gpu], unconfirmed: true},
			use{metric: metric{region.global(), "GPUS_ALL_REGIONS"}, amount: gpus[gpu], unconfirmed: true, optional: true})
	}
	for _, s := range m.slots {
		if s.scratch {
			uses = append(uses, use{
				metric: metric{region, spot("LOCAL_SSD_TOTAL_GB", "PREEMPTIBLE_LOCAL_SSD_GB")}, amount: cmp.Or(s.size, localSSDSizeGB), unconfirmed: true,
			})
		}
	}
	return uses
}

// ownDiskUse returns the disks that one machine makes, or that go with an old
// one. It reports false if the size or type of one cannot be told.
func (e *estate) ownDiskUse(m *machine) (uses []use, told bool) {
	// A stateful group may keep the disks of its members.
	if m.old && len(m.Before.Get("stateful_disk").Items()) > 0 {
		return nil, false
	}
	told = true
	for _, s := range m.slots {
		own := s.makes() && (!s.boot || !m.adopts)
		if m.old {
			source := parseLink(s.source.Text(), "disks", m.link.place)
			own = s.autoDelete && !s.scratch && destroyer(e.diskOwners[source]) == nil
		}
		if !own {
			continue
		}
		if s.guessed {
			e.check.Assume("a dynamic disk block of " + s.writer.Address.Block() + " leaves out the size or type that plan JSON does not show; --config-dir would tell")
		}
		kind, confirmed := s.kind, true
		if kind == "" {
			if kind, confirmed = defaultDiskTypes[series(m.machineType)]; !confirmed && !m.old {
				e.check.Assume("a disk without a type is pd-standard on " + m.machineType)
			}
		}
		if s.size == 0 && !m.old {
			s.size = e.imageSize(m.Instance, s.image, m.link.project)
		}
		if kind == unknownMode {
			e.check.Unknown(model.QuotaExceeded, m.Instance, "the type of a disk")
		}
		if s.size == 0 || kind == unknownMode {
			told = false
			continue
		}
		for _, u := range e.diskUse(m.link.place, cmp.Or(kind, "pd-standard"), s.size, s.regional) {
			u.unconfirmed = u.unconfirmed || !confirmed
			uses = append(uses, u)
		}
	}
	return uses, told
}

// bootGrowth returns what an update adds to an instance's boot disk.
func (e *estate) bootGrowth(m *machine) []use {
	if !bootGrows(m.Instance) {
		return nil
	}
	size, known := bootSize(m.After).Int()
	slots := instanceSpec(m.Instance, m.Before).slots
	if !known || len(slots) == 0 || slots[0].kind == "" {
		e.check.Unknown(model.QuotaExceeded, m.Instance, "the size or type of the boot disk")
		return nil
	}
	return e.diskUse(m.link.place, slots[0].kind, size-slots[0].size, slots[0].regional)
}

func (e *estate) diskUse(at place, diskType string, size int64, regional bool) []use {
	if strings.HasPrefix(diskType, "hyperdisk-") {
		e.check.Assume("the quotas of Hyperdisk IOPS and throughput have room")
	}
	m := metric{at.region(), cmp.Or(diskMetrics[diskType], diskType)}
	uses := []use{{metric: m, amount: size}}
	if regional {
		uses = append(uses, use{metric: m, amount: size, unconfirmed: true})
	}
	return uses
}

// resourceUse returns what a disk resource draws before or after the apply.
func (e *estate) resourceUse(instance *model.Instance, object plan.Value) []use {
	l, missing := e.linkOf(instance, object, "disks")
	d := describeDisk(object)
	switch {
	case missing != "":
		return nil
	case instance.Action == plan.Update:
		d.Type = describeDisk(instance.Before).Type
	case d.Type == "":
		e.check.Unknown(model.QuotaExceeded, instance, "type")
		return nil
	}
	if object.Get("size").Pending() {
		e.check.Unknown(model.QuotaExceeded, instance, "size")
	} else if d.SizeGB == 0 {
		d.SizeGB = e.imageSize(instance, origin(object.Get("image"), object.Get("snapshot")), l.project)
	}
	return e.diskUse(l.place, d.Type, d.SizeGB, !l.zonal())
}
