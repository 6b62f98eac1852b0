package openstack

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// An amount is what one server asks of one resource class.
type amount struct {
	class string
	size  int64
}

// probeUnits fills Inventory.Refuses. Summaries lack max_unit and its kin, but
// Placement applies them when asked who can supply an amount: one request for
// each amount, however many hosts there are.
func (p *pass) probeUnits(ctx context.Context, queries []cloud.OpenStackQuery) {
	if p.probed == nil {
		return
	}
	if err := p.probe(ctx, queries); err != nil {
		p.target.Hosts = source.Unread[cloud.Hosts](err)
	}
}

func (p *pass) probe(ctx context.Context, queries []cloud.OpenStackQuery) error {
	var summarised []cloud.Provider
	for _, host := range p.target.Hosts.Data.Hosts {
		for _, provider := range host.Providers {
			for _, inventory := range provider.Inventories {
				if inventory.MaxUnit == 0 {
					summarised = append(summarised, provider)
					break
				}
			}
		}
	}
	if summarised == nil {
		return nil
	}

	amounts := p.newAmounts(queries)
	refusers := make([][]cloud.Provider, len(amounts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i, a := range amounts {
		group.Go(func() (err error) {
			refusers[i], err = findRefusers(ctx, p.admin.placement, a, summarised)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, a := range amounts {
		for _, provider := range refusers[i] {
			inventory := provider.Inventories[a.class]
			inventory.Refuses = append(inventory.Refuses, a.size)
			slices.Sort(inventory.Refuses)
			provider.Inventories[a.class] = inventory
		}
	}
	return nil
}

// newAmounts returns those of the used flavors that have not been tried.
func (p *pass) newAmounts(queries []cloud.OpenStackQuery) []amount {
	used := map[string]bool{}
	every := false
	for _, query := range queries {
		every = every || query.EveryFlavor
		for _, name := range query.UsedFlavors {
			used[name] = true
		}
	}
	var amounts []amount
	for _, f := range p.target.Flavors.Data {
		if !every && !used[f.ID] && !used[f.Name] {
			continue
		}
		for _, a := range amountsOf(f) {
			if a.size > 0 && !p.probed[a] {
				p.probed[a] = true
				amounts = append(amounts, a)
			}
		}
	}
	return amounts
}

// amountsOf errs on the side of too many, since the image and the boot device
// also shape the request.
func amountsOf(f cloud.Flavor) []amount {
	scratch := f.EphemeralGB + (f.SwapMB+1023)/1024
	amounts := []amount{
		{"VCPU", f.VCPUs}, {"PCPU", f.VCPUs}, {"MEMORY_MB", f.RAMMB},
		{"DISK_GB", f.DiskGB + scratch}, {"DISK_GB", scratch},
	}
	if f.ExtraSpecs["hw:emulator_threads_policy"] == "isolate" {
		amounts = append(amounts, amount{"PCPU", f.VCPUs + 1})
	}
	for key, value := range f.ExtraSpecs {
		group, class, _ := strings.Cut(key, ":")
		if size, err := strconv.ParseInt(value, 10, 64); err == nil && strings.HasPrefix(group, "resources") {
			amounts = append(amounts, amount{class, size})
		}
	}
	return amounts
}

// findRefusers returns the providers that have room for the amount and still
// do not offer it.
func findRefusers(ctx context.Context, placement *service, a amount, providers []cloud.Provider) ([]cloud.Provider, error) {
	roomy := slices.DeleteFunc(slices.Clone(providers), func(p cloud.Provider) bool {
		inventory := p.Inventories[a.class]
		return inventory.Capacity-inventory.Used < a.size
	})
	if len(roomy) == 0 {
		return nil, nil
	}
	willing, err := get[[]provider](ctx, placement, providerList.with("resources", fmt.Sprintf("%s:%d", a.class, a.size)))
	if err != nil {
		return nil, err
	}
	if len(willing) == 0 {
		return roomy, confirmRefusal(ctx, placement, a, roomy[0].Name)
	}
	offers := map[string]bool{}
	for _, p := range willing {
		offers[p.Name] = true
	}
	return slices.DeleteFunc(roomy, func(p cloud.Provider) bool { return offers[p.Name] }), nil
}

// confirmRefusal tests an empty answer, which would close every host to a
// flavor, against the units of one provider.
func confirmRefusal(ctx context.Context, placement *service, a amount, name string) error {
	named, err := get[[]provider](ctx, placement, providerList.with("name", name))
	if err != nil {
		return err
	}
	if len(named) == 1 {
		inventories, err := named[0].readInventories(ctx, placement)
		if err != nil {
			return err
		}
		i, ok := inventories[a.class]
		if ok && (a.size < i.MinUnit || a.size > i.MaxUnit || a.size%max(i.StepSize, 1) != 0) {
			return nil
		}
	}
	return source.Failed("placement listed no provider of %s although some have room", a.class)
}
