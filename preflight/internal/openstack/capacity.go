package openstack

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// Capacity surveys the flavors and zones that a probe leaves open.
func Capacity(o *cloud.OpenStack, wanted Probe) (*report.Capacity, error) {
	probes, err := probesFor(o, wanted)
	if err != nil {
		return nil, err
	}
	t := probing(o, probes...)
	t.readable(t.Flavors, model.NoValidHost, "the flavors")
	result := &report.Capacity{}
	var sc *scheduler
	if t.hostsReadable(instancesOf(t.servers)...) {
		sc = newScheduler(t, false)
		result.Hosts, result.Totals = sc.usage()
	}
	for i, s := range t.servers {
		if !s.scheduled {
			continue
		}
		room := report.FlavorRoom{Flavor: s.flavor.Name, Zone: probes[i].Zone, VCPUs: s.flavor.VCPUs, RAMMB: s.flavor.RAMMB}
		if sc != nil {
			sc.addRoom(&room, s, wanted.Flavor != "" && i == 0)
		}
		s.addPoolRoom(&room)
		s.addQuotaRoom(&room)
		if mismatch, _ := t.mismatch(s, s.flavor); mismatch != "" {
			// A probe's image asks nothing, so this is the only mismatch there is.
			limit(&room, new(0), "flavor", "needs a boot volume")
		}
		room.AtMost = s.doubted()
		result.Flavors = append(result.Flavors, room)
	}
	result.Pools, result.Addresses, result.Quotas = t.poolUsage(), t.addressUsage(), t.quotaUsage()
	result.Survey = t.conclude(capacitySummary(result))
	return result, nil
}

func probesFor(o *cloud.OpenStack, wanted Probe) (probes []Probe, err error) {
	zones := []string{wanted.Zone}
	if known := o.ComputeZones.Data; wanted.Zone == "" && len(known) > 1 && o.Hosts.OK() {
		zones = append(zones, known...)
	} else if wanted.Zone != "" && o.ComputeZones.OK() && !slices.Contains(known, wanted.Zone) {
		return nil, noSuch("zone", wanted.Zone, known)
	}
	flavors := slices.SortedStableFunc(slices.Values(o.Flavors.Data), func(a, b cloud.Flavor) int {
		return cmp.Or(cmp.Compare(a.RAMMB, b.RAMMB), cmp.Compare(a.VCPUs, b.VCPUs))
	})
	for _, flavor := range flavors {
		for _, zone := range zones {
			if wanted.Flavor == "" || wanted.Flavor == flavor.Name || wanted.Flavor == flavor.ID {
				probes = append(probes, Probe{Flavor: cmp.Or(flavor.ID, flavor.Name), Zone: zone, BootVolumeGB: wanted.BootVolumeGB, Count: 1})
			}
		}
	}
	if len(probes) == 0 && wanted.Flavor != "" && o.Flavors.OK() {
		return nil, noSuch("flavor", wanted.Flavor, names(flavors, func(f cloud.Flavor) string { return f.Name }))
	}
	return probes, nil
}

func noSuch(kind, wanted string, known []string) error {
	if nearest := model.Nearest(wanted, known); nearest != "" {
		return fmt.Errorf("the project has no %s %q; did you mean %q?", kind, wanted, nearest)
	}
	return fmt.Errorf("the project has no %s %q; it has %s", kind, wanted, cmp.Or(model.List(known), "none"))
}

func capacitySummary(c *report.Capacity) string {
	flavors, roomy := 0, 0
	for _, room := range c.Flavors {
		if room.Zone == c.Flavors[0].Zone {
			if flavors++; room.Fits == nil || *room.Fits > 0 {
				roomy++
			}
		}
	}
	switch {
	case flavors == 0:
		return "no flavor could be looked at"
	case c.Hosts == nil:
		return "the hosts were not seen, so these are upper bounds"
	}
	return fmt.Sprintf("room for %d of %s", roomy, model.Count(flavors, "flavor"))
}

// conclude gathers the gaps and assumptions. There is no verdict to let pass
// here, and no plan to take a snapshot for, so two cures are put differently.
func (t *target) conclude(summary string) report.Survey {
	result := report.Survey{
		FormatVersion: report.FormatVersion, Summary: summary, Assumptions: slices.Sorted(slices.Values(t.check.Assumptions)),
		Target: report.Target{Cloud: "openstack", Name: t.Name, Region: t.Region, Project: t.Project},
	}
	for _, gap := range t.check.Gaps {
		switch gap.Cure {
		case model.RetakeCure:
			gap.Cure = "ask the cloud itself, or take the snapshot with --with-project"
		case operatorCure:
			gap.Cure = "give --capacity FILE from an operator, or --os-admin-cloud NAME"
		default:
			gap.Cure, _, _ = strings.Cut(gap.Cure, ", or accept it with")
		}
		result.Unchecked = append(result.Unchecked, gap.Unchecked)
	}
	return result
}

// limit lowers what fits to a bound. In a tie, the earlier bound stays the reason.
func limit(room *report.FlavorRoom, bound *int, by, what string) {
	if bound != nil && (room.Fits == nil || *bound < *room.Fits) {
		room.Fits, room.LimitedBy, room.Limit = bound, by, what
	}
}

func (sc *scheduler) addRoom(room *report.FlavorRoom, s *server, withPlaces bool) {
	shape := sc.shape(s)
	fits, rows := survey(&sc.Placing, sc.Shapes[shape])
	table := sc.Table(rows)
	if room.Hosts = fits; withPlaces {
		room.Places = table
	}
	reason := table.Resource
	if filters := tally(&sc.Placing, rows); reason == "" && len(filters) > 0 {
		// The last filter removes the hosts that came nearest.
		reason, _, _ = strings.Cut(filters[len(filters)-1].Reason, " (")
	}
	limit(room, fits, "hosts", reason)
	if fits != nil {
		room.Stranded = stranded(rows, table.Resource, *fits)
	}
}

// stranded compares the room on the hosts with that on one host as large as all.
func stranded(rows []fit.Row, class string, fits int) *report.Stranded {
	free, need := map[string]int64{}, map[string]int64{}
	for _, row := range rows {
		for _, supply := range row.Supplies {
			if supply.Shared {
				free[supply.Class] = max(free[supply.Class], supply.Free)
			} else {
				free[supply.Class] += supply.Free
			}
			need[supply.Class] = supply.Need
		}
	}
	pooled := int64(math.MaxInt32)
	for name := range need {
		pooled = min(pooled, free[name]/need[name])
	}
	if need[class] == 0 || pooled <= int64(fits) {
		return nil
	}
	return &report.Stranded{Resource: class, Unit: classUnits[class], Amount: free[class] - int64(fits)*need[class], Servers: int(pooled) - fits}
}

func (s *server) bootVolume() (use storageUse, has bool) {
	at := slices.IndexFunc(s.target.storage, func(use storageUse) bool { return use.instance == s.Instance })
	if at < 0 {
		return use, false
	}
	return s.target.storage[at], true
}

func (s *server) addPoolRoom(room *report.FlavorRoom) {
	t := s.target
	use, has := s.bootVolume()
	if !has || !t.operatorReadable(t.Pools, model.NoValidBackend, "storage pools", s.Instance) {
		return
	}
	_, room.Pools, _ = t.surveyPools(use)
	limit(room, room.Pools, "pools", capacityClass)
}

// surveyPools takes the best of the zones that could be Cinder's default.
func (t *target) surveyPools(use storageUse) (p *pooler, room *int, rows []fit.Row) {
	zones := defaultZones(t.check, t.Pools.Data, []storageUse{use})
	if len(zones) > 1 {
		t.check.Unchecked(model.NoValidBackend, "Cinder's default zone is not known", "ask the cloud's operator", use.instance)
	}
	for _, zone := range zones {
		tried := newPooler(t.check, t.OpenStack, zone)
		shape := tried.shape(use)
		if fits, its := survey(&tried.Placing, tried.Shapes[shape]); p == nil || room != nil && (fits == nil || *fits > *room) {
			p, room, rows = tried, fits, its
		}
	}
	return p, room, rows
}

func (s *server) addQuotaRoom(room *report.FlavorRoom) {
	t, least := s.target, report.FlavorRoom{}
	bound := func(from service, claims ledger) {
		quotas := t.quotasOf(from, claims)
		for _, name := range sortedKeys(claims) {
			if quota, listed := quotas[name]; listed && quota.Limit >= 0 {
				limit(&least, new(int(max(quota.Limit-quota.Used, 0)/claims[name][0].Amount)), "quota", name)
			}
		}
	}
	compute, storage := ledger{}, ledger{}
	if t.usesUnifiedLimits() {
		s.claimUnified(compute)
		bound(service{name: "Keystone", quotas: t.UnifiedLimits}, compute)
	} else {
		s.claim(compute)
		bound(service{name: "Nova", quotas: t.ComputeQuotas}, compute)
	}
	if use, has := s.bootVolume(); has {
		suffixes := []string{""}
		if use.kind != nil {
			suffixes = append(suffixes, "_"+use.kind.Name)
		}
		for _, suffix := range suffixes {
			storage.add("volumes"+suffix, func(c *model.Claims) { c.Take(s.Instance, 1) })
			storage.add("gigabytes"+suffix, func(c *model.Claims) { c.Take(s.Instance, use.gb) })
		}
		bound(service{name: "Cinder", quotas: t.VolumeQuotas}, storage)
		if largest, capped := t.VolumeQuotas.Data["per_volume_gigabytes"]; capped && largest.Limit >= 0 && use.gb > largest.Limit {
			limit(&least, new(0), "quota", "per_volume_gigabytes")
		}
	}
	room.Quota = least.Fits
	limit(room, least.Fits, "quota", least.Limit)
}
