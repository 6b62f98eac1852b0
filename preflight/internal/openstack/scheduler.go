package openstack

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A scheduler puts a site's hosts and servers in the terms of the fit engine.
type scheduler struct {
	model.Placing
	check    *model.Check
	read     cloud.Hosts
	settings settings
	hosts    []*host
	bins     map[string]int
	// hopeful settles each doubt in the plan's favour. doubts lists those met.
	hopeful  bool
	doubts   []string
	overlaps bool

	stocks map[stockKey]int
	kinds  map[kind]int
	offers map[kind][]fit.Offer
	// seats has, by host, the stock that counts a group's members, and places
	// the one that counts all servers.
	seats      map[*group][]int
	places     []int
	affinities together
	// examples has a server of each shape.
	examples []*server
}

// A kind is all that the scheduler can tell servers apart by.
type kind struct {
	target               *target
	flavor               *cloud.Flavor
	image                *cloud.Image
	volumeBacked, forced bool
	zone, host, node     string
	group                *group
}

var classUnits = map[string]string{memory: "MiB", disk: "GiB"}

func amountOf(n int64, class string) string { return model.Amount(n, classUnits[class]) }

func newScheduler(t *target, hopeful bool) *scheduler {
	sc := &scheduler{
		check: t.check, read: t.Hosts.Data, settings: t.settings, hopeful: hopeful, bins: map[string]int{},
		hosts:  newHosts(t.Hosts.Data, t.planned.aggregates(t.Hosts.Data.Aggregates)),
		stocks: map[stockKey]int{}, kinds: map[kind]int{}, offers: map[kind][]fit.Offer{}, seats: map[*group][]int{},
		Placing: model.Placing{
			Rule: model.NoValidHost, Thing: "server", Place: "host", Units: classUnits, Stage: model.AtScheduling,
			Error: "unexpected state 'ERROR', wanted target 'ACTIVE' (Nova: No valid host was found)",
		},
	}
	sc.affinities.members = map[*group]map[int]int{}
	sc.Subset = int(t.settings.number("filter_scheduler.host_subset_size", 1))
	for bin, h := range sc.hosts {
		sc.Bins, sc.bins[h.Name] = append(sc.Bins, h.Name), bin
	}
	if sc.read.FromStatistics {
		sc.doubt("Placement could not be read, so the allocation ratios are not known")
	}
	sc.addPlaces()
	return sc
}

func (sc *scheduler) doubt(reason string) { sc.doubts = addOnce(sc.doubts, reason) }

// addServers adds what the site's servers take and give back.
func (sc *scheduler) addServers(servers []*server) {
	for _, s := range servers {
		if !s.scheduled {
			continue
		}
		item := fit.Item{Shape: sc.shape(s)}
		if s.resized && !sc.settings.flag("DEFAULT.allow_resize_to_same_host", false) {
			s.target.assumeDefault("a resize must move to another host")
			item.From, item.Moves = sc.binOf(s.old)
			if !item.Moves {
				sc.upperBound(s, "the host of a server that is resized could not be read")
			}
		}
		sc.Add(s.Instance, item)
	}
	for _, s := range servers {
		if s.resized || s.Action.Destroys() || shelves(s.Instance) {
			sc.addRelease(s)
		}
	}
	sc.Weighers = sc.weighers()
	sc.Constraint = func() fit.Constraint {
		fresh := sc.affinities
		fresh.members = map[*group]map[int]int{}
		for g, hosts := range sc.affinities.members {
			fresh.members[g] = maps.Clone(hosts)
		}
		return &fresh
	}
}

func (sc *scheduler) binOf(old *cloud.Server) (bin int, known bool) {
	if old == nil {
		return 0, false
	}
	bin, known = sc.bins[old.Host]
	return bin, known
}

func (sc *scheduler) shape(s *server) int {
	key := kind{s.target, s.flavor, s.image, s.volumeBacked, s.forced, s.zone, s.host, s.node, s.group}
	if shape, made := sc.kinds[key]; made {
		return shape
	}
	r := newRequest(s.flavor, s.image, s.volumeBacked)
	shape := fit.Shape{Offers: sc.offersFor(key, s, r)}
	if g := s.group; g != nil && !s.forced {
		shape.Constrained = g.Policy == affinity
		if seats := sc.seatsOf(g); g.Policy != affinity {
			shape.Offers = withOneOf(shape.Offers, seats)
		}
	}
	sc.affinities.groupOfShape, sc.examples = append(sc.affinities.groupOfShape, s.group), append(sc.examples, s)
	sc.kinds[key] = sc.AddShape(label(s.flavor, r), shape)
	return sc.kinds[key]
}

func (sc *scheduler) offersFor(key kind, s *server, r request) []fit.Offer {
	if key.group = nil; sc.offers[key] != nil {
		return sc.offers[key]
	}
	filters, asks := sc.filtersFor(s, r), sc.asks(r)
	offers := make([]fit.Offer, len(sc.hosts))
	sc.overlaps = false
	for bin, h := range sc.hosts {
		offers[bin] = sc.offer(h, r, asks)
		for _, refuses := range filters {
			// A disabled host that is unfit anyway must not look worth enabling.
			if reason := refuses(h); reason != "" && (reason != serviceDisabled || offers[bin].Refusal == "") {
				offers[bin] = fit.Offer{Refusal: reason}
				break
			}
		}
	}
	base := r.group("")
	switch {
	case r.beyond != "":
		sc.upperBound(s, fmt.Sprintf("flavor %s needs %s, which Placement does not show", s.flavor.Name, r.beyond))
	case sc.overlaps:
		sc.upperBound(s, fmt.Sprintf("flavor %s has request groups that compete for the same providers", s.flavor.Name))
	case sc.read.FromStatistics && (len(asks) < len(r.totals()) || len(base.required)+len(base.forbidden) > 0):
		sc.upperBound(s, fmt.Sprintf("flavor %s needs traits or resource classes, and Placement could not be read", s.flavor.Name))
	}
	if sc.places != nil && !s.forced {
		offers = withOneOf(offers, sc.places)
	}
	sc.offers[key] = offers
	return offers
}

// withOneOf adds the need for one unit of each host's own stock.
func withOneOf(offers []fit.Offer, stocks []int) []fit.Offer {
	offers = slices.Clone(offers)
	for bin := range offers {
		offers[bin].Needs = append(slices.Clip(offers[bin].Needs), fit.Need{Amount: 1, From: stocks[bin : bin+1]})
	}
	return offers
}

func (sc *scheduler) addPlaces() {
	byAggregate := sc.settings.filtersWith("AggregateNumInstancesFilter")
	if !byAggregate && !sc.settings.filtersWith("NumInstancesFilter") {
		return
	}
	for _, h := range sc.hosts {
		most := sc.settings.number("filter_scheduler.max_instances_per_host", 50)
		if byAggregate {
			most = h.lowest("max_instances_per_host", most)
		}
		sc.places = append(sc.places, sc.AddStock(model.Cap+"at max_instances_per_host", int64(most), int64(most)-int64(h.Servers)))
	}
}

// A soft group's seats never run out; they only count for the weighers.
const endlessSeats = 1 << 24

func (sc *scheduler) seatsOf(g *group) []int {
	if sc.seats[g] != nil {
		return sc.seats[g]
	}
	most := int64(endlessSeats)
	if g.Policy == antiAffinity {
		most = int64(g.perHost())
	}
	class, seats := model.Cap+fmt.Sprintf("taken by anti-affinity group %q", g.Name), make([]int, len(sc.hosts))
	for bin := range seats {
		seats[bin] = sc.AddStock(class, most, most)
	}
	for _, id := range g.Members {
		member := g.target.serversByID[id]
		if bin, known := sc.binOf(member); known {
			sc.Stocks[seats[bin]].Free--
			sc.affinities.add(g, bin, 1)
		} else if (member == nil || member.HostID != "") && (g.Policy == affinity || g.Policy == antiAffinity) {
			sc.check.Unchecked(model.NoValidHost, fmt.Sprintf("the hosts of the members of server group %q could not be read", g.Name),
				operatorCure, instancesOf(g.joiners())...)
		}
	}
	sc.seats[g] = seats
	return seats
}

// addRelease gives back a destroyed or shelved server's room, or a resized one's old room.
func (sc *scheduler) addRelease(s *server) {
	if s.old != nil && s.old.HostID == "" && s.old.Host == "" {
		return // It never got a host, or was shelved off it.
	}
	if s.Action.Destroys() && sc.settings.number("DEFAULT.reclaim_instance_interval", 0) > 0 && !s.Before.Get("force_delete").True() {
		return // A soft delete keeps the host until it is reclaimed.
	}
	bin, known := sc.binOf(s.old)
	flavor, _ := s.oldFlavor()
	switch {
	case known:
		sc.release(s, bin, sc.holdings(sc.hosts[bin], flavor, s.old.VolumeBacked))
	case sc.hopeful:
		// It could be anywhere, so only the hosts' whole capacity is certain.
		sc.vacate()
	default:
		sc.doubt("the hosts of the servers that the plan destroys or resizes could not be read")
	}
}

func (sc *scheduler) release(s *server, bin int, amounts map[int]int64) {
	var left *group
	for _, g := range s.target.groups {
		if sc.seats[g] != nil && slices.Contains(g.Members, s.old.ID) {
			left, amounts[sc.seats[g][bin]] = g, 1
		}
	}
	if sc.places != nil {
		amounts[sc.places[bin]] = 1
	}
	release := fit.Release{Step: s.Free, Bin: bin, Amounts: amounts}
	if !s.Action.Destroys() {
		release.Step = s.Take
	}
	sc.Releases = append(sc.Releases, release)
	sc.affinities.groupOfRelease = append(sc.affinities.groupOfRelease, left)
	sc.affinities.binOfRelease = append(sc.affinities.binOfRelease, bin)
}

func (sc *scheduler) vacate() {
	for i := range sc.Stocks {
		sc.Stocks[i].Free = sc.Stocks[i].Capacity
	}
}

// doubtState allows for servers that exist and may be those that the plan lists as new.
func (sc *scheduler) doubtState(t *target) {
	if t.Servers.OK() && len(t.Servers.Data) == 0 {
		return
	}
	sc.doubt("the project's servers may be this configuration's own")
	if !sc.hopeful {
		return
	}
	if !t.Servers.OK() {
		sc.vacate()
	}
	for i := range t.Servers.Data {
		existing := &t.Servers.Data[i]
		if bin, known := sc.binOf(existing); known {
			for stock, amount := range sc.holdings(sc.hosts[bin], &existing.Flavor, existing.VolumeBacked) {
				sc.Stocks[stock].Free += amount
			}
		} else if existing.HostID != "" {
			sc.vacate()
			return
		}
	}
	for _, seats := range sc.seats {
		for _, stock := range seats {
			sc.Stocks[stock].Free = sc.Stocks[stock].Capacity
		}
	}
}
