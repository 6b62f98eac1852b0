package cloud

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Capacity returns the part of the snapshot that an operator may hand to every
// tenant. It is built up from what is known to be common to all projects, so a
// section that is added to OpenStack later stays out of it.
func (s *Snapshot) Capacity(hideNames bool) *Snapshot {
	file := &Snapshot{TakenAt: s.TakenAt, FinishedAt: s.FinishedAt}
	for _, o := range s.OpenStack {
		common := &OpenStack{
			Name: o.Name, Site: o.Site, Catalog: o.Catalog, Region: o.Region, NovaConf: o.NovaConf,
			Hosts: o.Hosts, ComputeZones: o.ComputeZones, VolumeTypes: o.VolumeTypes, VolumeZones: o.VolumeZones, Pools: o.Pools,
			Flavors:  keeping(o.Flavors, func(f Flavor) bool { return !f.Private }),
			Networks: keeping(o.Networks, func(n Network) bool { return n.External || n.Shared }),
		}
		for i, n := range common.Networks.Data {
			common.Networks.Data[i] = Network{ID: n.ID, Name: n.Name, External: n.External, Shared: n.Shared, Subnets: n.Subnets}
		}
		common.Addresses = keeping(o.Addresses, func(use AddressUse) bool {
			return slices.ContainsFunc(common.Networks.Data, func(n Network) bool { return n.ID == use.NetworkID })
		})
		if hideNames {
			common.hideHosts()
			common.hidePools()
		}
		file.OpenStack = append(file.OpenStack, common)
	}
	return file
}

func keeping[T any](section Section[[]T], keep func(T) bool) Section[[]T] {
	var kept []T
	for _, item := range section.Data {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	section.Data = kept
	return section
}

// CapacityOf returns the snapshot's target that shares its hosts with another
// snapshot's, or nil. The snapshot may be nil.
func (s *Snapshot) CapacityOf(target *OpenStack) *OpenStack {
	if s == nil {
		return nil
	}
	for _, o := range s.OpenStack {
		// One cloud may have several addresses, and a tunnel gives many clouds one.
		same := o.Site == target.Site
		if o.Catalog != "" && target.Catalog != "" {
			same = o.Catalog == target.Catalog
		}
		if same && o.Region == target.Region {
			return o
		}
	}
	return nil
}

// numbering gives names numbers, in the order in which it meets them.
func numbering(kind string, expected int) func(string) string {
	given := map[string]string{}
	return func(name string) string {
		if given[name] == "" {
			given[name] = fmt.Sprintf("%s-%0*d", kind, len(fmt.Sprint(expected)), len(given)+1)
		}
		return given[name]
	}
}

func renamed(names []string, rename func(string) string) (list []string) {
	for _, name := range names {
		list = append(list, rename(name))
	}
	return list
}

// hideHosts also renames providers and aggregates, which are often named after hosts.
func (o *OpenStack) hideHosts() {
	hosts := &o.Hosts.Data
	hostName, serviceName := numbering("host", len(hosts.Hosts)), numbering("host", len(hosts.Hosts))
	hosts.Renamed = o.Hosts.OK()
	hosts.Hosts, hosts.Aggregates, hosts.Sharing = slices.Clone(hosts.Hosts), slices.Clone(hosts.Aggregates), slices.Clone(hosts.Sharing)
	for i := range hosts.Hosts {
		h := &hosts.Hosts[i]
		h.Name, h.Service, h.Providers = hostName(h.Name), serviceName(h.Service), slices.Clone(h.Providers)
		for j := range h.Providers {
			h.Providers[j].Name = fmt.Sprintf("%s/%d", h.Name, j)
		}
	}
	for i := range hosts.Aggregates {
		a := &hosts.Aggregates[i]
		a.Name, a.Services = fmt.Sprintf("aggregate-%d", i+1), renamed(a.Services, serviceName)
	}
	for i := range hosts.Sharing {
		shared := &hosts.Sharing[i]
		shared.Name, shared.Hosts = fmt.Sprintf("shared-%d", i+1), renamed(shared.Hosts, hostName)
	}
	const isolated = "filter_scheduler.isolated_hosts"
	if list := o.NovaConf[isolated]; list != "" {
		o.NovaConf = maps.Clone(o.NovaConf)
		o.NovaConf[isolated] = strings.Join(renamed(strings.Fields(strings.ReplaceAll(list, ",", " ")), serviceName), ",")
	}
}

// hidePools keeps a pool's own name, which may be a server's address, only if a
// type selects by it.
func (o *OpenStack) hidePools() {
	selected := slices.ContainsFunc(o.VolumeTypes.Data, func(t VolumeType) bool {
		return t.ExtraSpecs["pool_name"]+t.ExtraSpecs["capabilities:pool_name"] != ""
	})
	poolName := numbering("pool", len(o.Pools.Data))
	o.Pools.Data = slices.Clone(o.Pools.Data)
	for i := range o.Pools.Data {
		pool := &o.Pools.Data[i]
		if pool.Name, pool.Capabilities = poolName(pool.Name), maps.Clone(pool.Capabilities); !selected {
			delete(pool.Capabilities, "pool_name")
		}
	}
}
