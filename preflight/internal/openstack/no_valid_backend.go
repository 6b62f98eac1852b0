package openstack

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var noValidBackend = model.Rule{Name: model.NoValidBackend, Doc: `
A volume must fit whole in one Cinder pool that is in its zone and has the
capabilities that its type asks for. A thick pool has its total less the reserve
and what is provisioned; a thin one multiplies by its over-subscription ratio
first. Volumes that Nova makes for a block_device count too, and leave a server
in ERROR. A volume that grows beyond its pool is a note: Cinder keeps the old
size, and the apply reports success.`}

const capacityClass = "space"

func checkBackends(c *model.Check, site []*target) {
	var uses []storageUse
	var makers []*model.Instance
	reader := site[0]
	for _, t := range site {
		uses = append(uses, t.storage...)
		if t.Pools.OK() && !reader.Pools.OK() {
			reader = t
		}
	}
	for _, use := range uses {
		if use.makes() {
			makers = append(makers, use.instance)
		}
	}
	noteGrowth(c, reader.Pools.Data, uses)
	if len(makers) == 0 || !reader.operatorReadable(reader.Pools, model.NoValidBackend, "storage pools", makers...) {
		return
	}
	// No API shows the default zone, so each that it could be is tried.
	var worst *model.Finding
	fits := false
	for _, zone := range defaultZones(c, reader.Pools.Data, uses) {
		p := newPooler(c, reader.OpenStack, zone)
		p.add(uses)
		finding, _ := c.Place(&p.Placing)
		if finding != nil && p.doubt != "" {
			c.Unchecked(model.NoValidBackend, "the pools may be short, but "+p.doubt, p.cure, finding.About...)
			return
		}
		if fits = fits || finding == nil; worst == nil || finding != nil && finding.Failing < worst.Failing {
			worst = finding
		}
	}
	switch {
	case worst == nil && reader.poolZonesHidden():
		c.Unchecked(model.NoValidBackend, "which pools are in which zone could not be read", operatorCure, makers...)
	case worst != nil && fits:
		c.Unchecked(model.NoValidBackend, "the volumes fit in some zones only, and Cinder's default zone is not known",
			"set availability_zone on the volumes", worst.About...)
	case worst != nil:
		c.Report(worst)
	}
}

// poolZonesHidden reports whether a pool that has room may be in the wrong zone.
func (t *target) poolZonesHidden() bool {
	return len(t.Pools.Data) > 1 && len(t.VolumeZones.Data) != 1 && slices.ContainsFunc(t.Pools.Data, func(p cloud.Pool) bool { return p.Zone == "" })
}

func (u storageUse) makes() bool { return u.count > 0 && !u.retype && u.gb > 0 }

func defaultZones(c *model.Check, pools []cloud.Pool, uses []storageUse) []string {
	zones := slices.Compact(slices.Sorted(slices.Values(names(pools, func(p cloud.Pool) string { return p.Zone }))))
	switch {
	case len(zones) < 2 || !slices.ContainsFunc(uses, func(u storageUse) bool { return u.makes() && u.zone == "" }):
		return []string{""}
	case slices.Contains(zones, "nova"):
		c.Assume("a volume without a zone goes to zone nova, Cinder's default")
		return []string{"nova"}
	}
	return zones
}

// A pooler puts pools and volumes in the terms of the fit engine.
type pooler struct {
	model.Placing
	check       *model.Check
	pools       []cloud.Pool
	listedTypes []cloud.VolumeType
	defaultZone string
	// thin and thick have a stock for each pool.
	thin, thick []int
	// doubt says what could make room and is not known.
	doubt, cure string
}

func newPooler(c *model.Check, reader *cloud.OpenStack, defaultZone string) *pooler {
	pools := reader.Pools.Data
	p := &pooler{check: c, pools: pools, listedTypes: reader.VolumeTypes.Data, defaultZone: defaultZone, Placing: model.Placing{
		Rule: model.NoValidBackend, Thing: "volume", Place: "pool", Units: map[string]string{capacityClass: "GiB"}, Stage: model.AtBuild,
		Error: "The volume is in error status (Cinder: Could not find any available weighted backend)",
	}}
	p.Atomic = true
	for _, pool := range pools {
		capacity, free := poolRoom(pool, false)
		thick := p.AddStock(capacityClass, capacity, free)
		thin := thick
		if capacity, free = poolRoom(pool, true); pool.Thin {
			thin = p.AddStock(capacityClass, capacity, free)
		}
		p.Bins, p.thin, p.thick = append(p.Bins, pool.Name), append(p.thin, thin), append(p.thick, thick)
	}
	p.Weighers = []fit.Weigher{{
		Scale: fit.FromLowest, Multipliers: slices.Repeat([]float64{1}, len(pools)),
		Value: func(state *fit.State, _, bin int) float64 { return float64(state.Free[p.thin[bin]]) },
	}}
	return p
}

// poolRoom is the arithmetic of Cinder's capacity filter from Zed on.
func poolRoom(pool cloud.Pool, thin bool) (capacity, free int64) {
	usable := pool.TotalGB - math.Floor(pool.TotalGB*pool.ReservedPercent/100)
	if thin && pool.Thin {
		usable *= cmp.Or(pool.Ratio, 1)
		return int64(usable), int64(math.Floor(usable - pool.ProvisionedGB))
	}
	return int64(usable), int64(math.Floor(min(pool.FreeGB, usable-pool.ProvisionedGB)))
}

func wantsThin(kind *cloud.VolumeType) bool {
	return kind == nil || kind.ExtraSpecs["provisioning:type"] != "thick"
}

func (p *pooler) add(uses []storageUse) {
	shapes := map[storageUse]int{}
	for _, use := range uses {
		bin := slices.Index(p.Bins, use.pool)
		switch {
		case use.makes():
			key := storageUse{gb: use.gb, kind: use.kind, zone: use.zone, pool: use.pool}
			if _, made := shapes[key]; !made {
				shapes[key] = p.shape(use)
			}
			p.Add(use.instance, fit.Item{Shape: shapes[key]})
			if p.doubt == "" && use.instance.StateInDoubt() {
				p.doubt, p.cure = "the volumes in them may be this configuration's own", model.StateCure
			}
		case use.gb >= 0 || use.retype:
		case bin < 0:
			p.doubt, p.cure = "the pools of the volumes that the plan destroys could not be read", operatorCure
		default:
			p.Releases = append(p.Releases, fit.Release{Step: use.step, Bin: bin, Amounts: map[int]int64{p.thin[bin]: -use.gb, p.thick[bin]: -use.gb}})
		}
	}
}

func (p *pooler) shape(use storageUse) int {
	label, stocks := fmt.Sprintf("%d GiB", use.gb), p.thick
	if wantsThin(use.kind) {
		stocks = p.thin
	}
	if use.kind != nil {
		label += " of type " + use.kind.Name
		if !use.kind.AllSpecs || slices.ContainsFunc(sortedKeys(use.kind.ExtraSpecs), p.unread) {
			p.check.Unchecked(model.NoValidBackend, fmt.Sprintf("which pools serve volume type %s could not be read", use.kind.Name), operatorCure, use.instance)
		}
	}
	offers := make([]fit.Offer, len(p.pools))
	for bin, pool := range p.pools {
		if offers[bin].Refusal = p.refusal(pool, use); !pool.Unbounded {
			offers[bin].Needs = []fit.Need{{Amount: use.gb, From: stocks[bin : bin+1]}}
		}
	}
	return p.AddShape(label, fit.Shape{Offers: offers})
}

// unread reports whether a spec asks for a capability that the snapshot may have
// dropped. It keeps those that the types of its time asked for.
func (p *pooler) unread(spec string) bool {
	key, applies := scopedKey(spec, "capabilities")
	return applies && !slices.ContainsFunc(p.pools, func(pool cloud.Pool) bool { return pool.Capabilities[key] != nil }) &&
		!slices.ContainsFunc(p.listedTypes, func(kind cloud.VolumeType) bool {
			return kind.ExtraSpecs[key]+kind.ExtraSpecs["capabilities:"+key] != ""
		})
}

func (p *pooler) refusal(pool cloud.Pool, use storageUse) string {
	var specs map[string]string
	if use.kind != nil {
		specs = use.kind.ExtraSpecs
	}
	zones := splitList(cmp.Or(use.zone, specs["RESKEY:availability_zones"], p.defaultZone))
	switch {
	case pool.Disabled:
		return serviceDisabled
	case pool.Zone != "" && len(zones) > 0 && !slices.Contains(zones, pool.Zone):
		return "outside zone " + model.List(zones)
	case slices.Contains(p.Bins, use.pool) && pool.Name != use.pool:
		return "away from the source"
	}
	for _, scoped := range sortedKeys(specs) {
		key, applies := scopedKey(scoped, "capabilities")
		if applies && !p.unread(scoped) && !slices.ContainsFunc(pool.Capabilities[key], func(value string) bool { return matchesSpec(value, specs[scoped]) }) {
			return fmt.Sprintf("without %s=%s", key, specs[scoped])
		}
	}
	return ""
}

func noteGrowth(c *model.Check, pools []cloud.Pool, uses []storageUse) {
	grown := map[string]int64{}
	for _, use := range uses {
		at := slices.IndexFunc(pools, func(pool cloud.Pool) bool { return pool.Name == use.pool })
		if use.count != 0 || at < 0 || pools[at].Unbounded {
			continue
		}
		grown[use.pool] += use.gb
		if _, free := poolRoom(pools[at], wantsThin(use.kind)); grown[use.pool] > free {
			c.Refuse(use.instance, model.Refusal{
				Rule: model.NoValidBackend, Severity: report.SeverityNote, Summary: "a volume will keep its old size, although the apply reports success",
				Evidence: fmt.Sprintf("It grows by %d GiB, and pool %s has %d GiB free.", use.gb, use.pool, max(free, 0)),
			})
		}
	}
}
