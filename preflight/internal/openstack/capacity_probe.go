package openstack

import (
	"fmt"
	"math"
	"regexp"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A Probe is a server that no configuration describes. Written as a plan, it
// meets the same rules as any other.
type Probe struct {
	// Flavor is a name or an id.
	Flavor, Zone string
	// BootVolumeGB is zero for a server that boots from its host's disk.
	BootVolumeGB int64
	Count        int
}

// plainImage stands for an image that asks nothing of a host.
const plainImage = "any image"

var notInNames = regexp.MustCompile(`[^\w-]`)

// ProbePlan writes probes as a plan. Their servers have no network.
func ProbePlan(o *cloud.OpenStack, probes ...Probe) *plan.Plan {
	p := &plan.Plan{Name: "command line"}
	provider := &plan.Provider{Name: "openstack"}
	for _, probe := range probes {
		arguments := map[string]any{"flavor_name": probe.Flavor, "availability_zone": probe.Zone, "image_name": plainImage, "network_mode": "none"}
		if slices.ContainsFunc(o.Flavors.Data, func(f cloud.Flavor) bool { return f.ID == probe.Flavor }) {
			arguments["flavor_id"] = probe.Flavor
		}
		if probe.BootVolumeGB > 0 {
			arguments["block_device"] = []any{map[string]any{
				"source_type": "blank", "destination_type": "volume", "volume_size": float64(probe.BootVolumeGB),
			}}
		}
		block := &plan.Block{Provider: provider, Repeat: "count"}
		address := plan.Address{Type: serverType, Name: notInNames.ReplaceAllString(probe.Flavor, "_")}
		for i := range probe.Count {
			address.Key = fmt.Sprintf("[%d]", i)
			p.Changes = append(p.Changes, &plan.Change{Address: address, Action: plan.Create, After: plan.ValueOf(arguments), Block: block})
		}
	}
	p.Changes = append(p.Changes, &plan.Change{
		Address: plan.Address{Type: imageType, Name: "any"}, Action: plan.Create, Block: &plan.Block{Provider: provider},
		After: plan.ValueOf(map[string]any{"name": plainImage, "disk_format": "raw"}),
	})
	return p
}

// ForProbes returns a copy of the target that probes find, and that the
// provider's variables, such as OS_FLAVOR_ID, have no say in.
func ForProbes(o *cloud.OpenStack) *cloud.OpenStack {
	copied := *o
	copied.Selectors, copied.Environment = []cloud.OpenStackSelector{{}}, nil
	return &copied
}

// probing returns a target that has read a server for each probe.
func probing(o *cloud.OpenStack, probes ...Probe) *target {
	o = ForProbes(o)
	c := &model.Check{
		Apply:    model.NewApply([]*plan.Plan{ProbePlan(o, probes...)}, model.Phase{Parallelism: 1}),
		Snapshot: &cloud.Snapshot{OpenStack: []*cloud.OpenStack{o}},
	}
	t := newTarget(c, o, newPlanned(c.Apply))
	t.instances = c.Instances
	t.readServers()
	return t
}

// survey returns the room for one shape alone, or nil if nothing limits it.
func survey(p *model.Placing, shape fit.Shape) (*int, []fit.Row) {
	room, rows := fit.Survey(&fit.Problem{Bins: p.Bins, Stocks: p.Stocks, Shapes: []fit.Shape{shape}}, 0)
	if room == math.MaxInt32 {
		return nil, rows
	}
	return &room, rows
}

// doubted reports whether a rule could not be checked in full for the server.
func (s *server) doubted() bool {
	return slices.ContainsFunc(s.target.check.Gaps, func(gap *model.Gap) bool { return slices.Contains(gap.About, s.Instance) })
}

// hostsReadable records all that keeps the hosts' figures from being exact.
func (t *target) hostsReadable(about ...*model.Instance) bool {
	switch hosts := t.Hosts.Data; {
	case !t.operatorReadable(t.Hosts, model.NoValidHost, "host capacity", about...):
		return false
	case hosts.NovaHidden != "":
		t.check.Unchecked(model.NoValidHost, "which hosts are down and in which zone could not be read: "+hosts.NovaHidden, operatorCure, about...)
	case hosts.FromStatistics:
		t.check.Unchecked(model.NoValidHost, "Placement could not be read, so the allocation ratios are assumed", operatorCure, about...)
	}
	return true
}
