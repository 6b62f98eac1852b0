package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// Each candidate costs a check of the whole plan.
const mostCandidates = 5

// altered returns a copy of the snapshot in which one target has been changed.
func altered(snapshot *cloud.Snapshot, which *cloud.OpenStack, change func(*cloud.OpenStack)) *cloud.Snapshot {
	copied, changed := *snapshot, *which
	change(&changed)
	copied.OpenStack = slices.Clone(snapshot.OpenStack)
	copied.OpenStack[slices.Index(snapshot.OpenStack, which)] = &changed
	return &copied
}

// editing sets arguments in every instance of a block.
func editing(block *plan.Block, arguments map[string]any) func(*plan.Change) plan.Value {
	return func(change *plan.Change) plan.Value {
		after := change.After
		for name, value := range arguments {
			if change.Block == block {
				after = after.With(name, plan.ValueOf(value))
			}
		}
		return after
	}
}

// editable reports whether editing the block touches nothing that would otherwise stay.
func (t *target) editable(block *plan.Block) bool {
	return !slices.ContainsFunc(t.instances, func(i *model.Instance) bool {
		return i.Block == block && (i.StateInDoubt() || i.Stays() && !i.Action.Creates())
	})
}

func (sc *scheduler) remedies(reader *target, shortage fit.Shortage) (remedies []model.Remedy) {
	s := sc.examples[shortage.Shape]
	if s.target.editable(s.Block) {
		remedies = slices.Concat(s.otherZones(), s.otherFlavors())
	}
	if g := s.group; g != nil && g.maker != nil && g.maker.Action == plan.Create && (g.Policy == antiAffinity || g.Policy == affinity) {
		remedies = append(remedies, g.softened())
	}
	var disabled []string
	for _, row := range shortage.Rows {
		if row.Refusal == serviceDisabled && !sc.hosts[row.Bin].Down {
			disabled = addOnce(disabled, sc.hosts[row.Bin].Service)
		}
	}
	for _, service := range disabled[:min(len(disabled), mostCandidates)] {
		remedies = append(remedies, reader.enabling(service))
	}
	for n := 2; n < 2*len(disabled) && len(disabled) > 1; n *= 2 {
		remedies = append(remedies, reader.enabling(disabled[:min(n, len(disabled))]...))
	}
	return remedies
}

func (s *server) otherZones() (remedies []model.Remedy) {
	if requestedZone(s.After).Text() == "" || s.forced {
		return nil
	}
	argument := "availability_zone"
	if !s.After.Get("availability_zone_hints").Unset() {
		argument = "availability_zone_hints"
	}
	for _, zone := range s.target.ComputeZones.Data {
		if zone != s.zone && len(remedies) < mostCandidates {
			remedies = append(remedies, model.Remedy{Edit: editing(s.Block, map[string]any{argument: zone}), Suggestion: report.Suggestion{
				Kind: "change-zone", Resource: s.Address.Resource().String(),
				Summary: fmt.Sprintf("Set %s = %q on %s", argument, zone, s.Address.Block()),
			}})
		}
	}
	return remedies
}

// otherFlavors offers those of at least half the size, nearest first, that are
// smaller in some way or run on other hosts.
func (s *server) otherFlavors() (remedies []model.Remedy) {
	ratio := func(a, b int64) float64 { return float64(max(a, b, 1)) / float64(max(min(a, b), 1)) }
	distance := func(f cloud.Flavor) float64 { return ratio(f.VCPUs, s.flavor.VCPUs) * ratio(f.RAMMB, s.flavor.RAMMB) }
	flavors := slices.DeleteFunc(slices.Clone(s.target.Flavors.Data), func(f cloud.Flavor) bool {
		noSmaller := f.VCPUs >= s.flavor.VCPUs && f.RAMMB >= s.flavor.RAMMB && f.DiskGB+f.EphemeralGB >= s.flavor.DiskGB+s.flavor.EphemeralGB
		return f.Name == s.flavor.Name || 2*f.VCPUs < s.flavor.VCPUs || 2*f.RAMMB < s.flavor.RAMMB ||
			noSmaller && len(f.ExtraSpecs)+len(s.flavor.ExtraSpecs) == 0
	})
	slices.SortStableFunc(flavors, func(a, b cloud.Flavor) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(ratio(a.DiskGB, s.flavor.DiskGB), ratio(b.DiskGB, s.flavor.DiskGB)))
	})
	for _, flavor := range flavors[:min(len(flavors), mostCandidates)] {
		suggestion := report.Suggestion{
			Kind: "change-flavor", Resource: s.Address.Resource().String(),
			Summary: fmt.Sprintf("Use flavor %s for %s", label(&flavor, newRequest(&flavor, s.image, s.volumeBacked)), s.Address.Block()),
		}
		if fmt.Sprint(flavor.ExtraSpecs) != fmt.Sprint(s.flavor.ExtraSpecs) {
			suggestion.Detail = []string{"Its extra specs differ, so it may run on other hardware."}
		}
		remedies = append(remedies, model.Remedy{
			Suggestion: suggestion, Edit: editing(s.Block, map[string]any{"flavor_id": flavor.ID, "flavor_name": flavor.Name}),
		})
	}
	return remedies
}

// softened is for a group that the plan creates: changing one that exists would
// replace all of its members.
func (g *group) softened() model.Remedy {
	return model.Remedy{
		Edit: editing(g.maker.Block, map[string]any{"policies": []any{"soft-" + g.Policy}, "rules": nil}),
		Suggestion: report.Suggestion{
			Kind: "soften-group", Resource: g.maker.Address.Resource().String(),
			Summary: fmt.Sprintf("Use policy soft-%s for %s", g.Policy, g.maker.Address.Block()),
			Detail:  []string{"Nova then follows the policy only where it can, so do not count on it."},
		},
	}
}

func (t *target) enabling(services ...string) model.Remedy {
	command := "openstack compute service set --enable " + shell.Word(services[0]) + " nova-compute"
	for _, service := range services[1:] {
		command += " && openstack compute service set --enable " + shell.Word(service) + " nova-compute"
	}
	return model.Remedy{
		Suggestion: report.Suggestion{
			Kind: "enable-host", Summary: "Enable " + model.List(services), Command: command, NeedsOperator: true,
			Detail: []string{"Find out first why it was disabled."},
		},
		Alter: func(snapshot *cloud.Snapshot) *cloud.Snapshot {
			return altered(snapshot, t.OpenStack, func(o *cloud.OpenStack) {
				o.Hosts.Data.Hosts = slices.Clone(o.Hosts.Data.Hosts)
				for i, h := range o.Hosts.Data.Hosts {
					o.Hosts.Data.Hosts[i].Disabled = h.Disabled && !slices.Contains(services, h.Service)
				}
			})
		},
	}
}
