package openstack

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A Merge is a tenant's target with an operator's figures in it.
type Merge struct {
	*cloud.OpenStack
	// Servers and Volumes count what was made or deleted since, and has been allowed for.
	Servers, Volumes int
	// Doubts says by rule why the figures are only the worst that could be.
	Doubts map[string]string

	// The operator's reading began at from and was over by until.
	from, until time.Time
}

// NewMerge changes neither target.
func NewMerge(own *cloud.OpenStack, file *cloud.Snapshot) *Merge {
	copied, published := *own, file.CapacityOf(own)
	m := &Merge{OpenStack: &copied, Doubts: map[string]string{}, from: file.TakenAt, until: cmp.Or(file.FinishedAt, file.TakenAt)}
	if m.NovaConf == nil {
		m.NovaConf = published.NovaConf
	}
	if published.Addresses.OK() {
		m.Addresses = published.Addresses
	}
	m.VolumeTypes.Data = slices.Clone(m.VolumeTypes.Data)
	for i, kind := range m.VolumeTypes.Data {
		for _, full := range published.VolumeTypes.Data {
			if full.ID == kind.ID && full.AllSpecs && !kind.AllSpecs {
				full.Name, full.Default = kind.Name, kind.Default
				m.VolumeTypes.Data[i] = full
			}
		}
	}
	if published.Hosts.OK() {
		m.Hosts = published.Hosts
		m.addServers()
	}
	if published.Pools.OK() {
		m.Pools = published.Pools
		m.addVolumes()
	}
	return m
}

// Withdraw gives up the figures that a rule reads, for a reason.
func (m *Merge) Withdraw(rule, reason string) {
	if rule == model.NoValidHost {
		m.Hosts, m.Servers = cloud.Section[cloud.Hosts]{Status: cloud.Failed, Reason: reason}, 0
	} else {
		m.Pools, m.Volumes = cloud.Section[[]cloud.Pool]{Status: cloud.Failed, Reason: reason}, 0
	}
}

// NamesHosts reports whether the apply asks for a host by its name.
func NamesHosts(apply *model.Apply) bool {
	return slices.ContainsFunc(apply.Instances, func(i *model.Instance) bool {
		return i.Is(aggregateType) && i.Action.Creates() || i.Is(serverType) && i.Action.Creates() &&
			(strings.Contains(requestedZone(i.After).Text(), ":") || i.After.Get("hypervisor_hostname").Text() != "")
	})
}

// counted tells whether the operator's figures hold something that was made at
// one time and last took room at another.
func (m *Merge) counted(created, settled string) (surely, surelyNot bool) {
	first, last := timeOf(created), timeOf(settled)
	return !last.IsZero() && last.Before(m.from), !first.Before(m.until)
}

// timeOf is zero for a time that is not given.
func timeOf(text string) time.Time {
	at, _ := time.Parse(time.RFC3339, text)
	return at
}

// hostID is the name under which Nova shows a host to a project.
func hostID(project, service string) string {
	return fmt.Sprintf("%x", sha256.Sum224([]byte(project+service)))
}

func (m *Merge) addServers() {
	servers := &m.OpenStack.Servers
	if !servers.OK() {
		m.Withdraw(model.NoValidHost, "the servers made since the capacity file could not be listed: "+servers.Why())
		return
	}
	hosts := &m.Hosts.Data
	hosts.Hosts, hosts.Sharing, servers.Data = slices.Clone(hosts.Hosts), slices.Clone(hosts.Sharing), slices.Clone(servers.Data)
	// One service may have many bare-metal nodes.
	byID := map[string][]int{}
	for i, h := range hosts.Hosts {
		hosts.Hosts[i].Providers = slices.Clone(h.Providers)
		byID[hostID(m.ProjectID, h.Service)] = append(byID[hostID(m.ProjectID, h.Service)], i)
	}
	joined, homeless, doubtful := newHosts(*hosts, nil), map[string][]*cloud.Server{}, 0
	for i := range servers.Data {
		s := &servers.Data[i]
		var home *host
		if s.Host = ""; len(byID[s.HostID]) == 1 {
			home = joined[byID[s.HostID][0]]
			s.Host = home.Name
		}
		building := s.Status == "BUILD"
		old, fresh := m.counted(s.Created, max(s.Created, s.Launched))
		if !building && (old || s.HostID == "") {
			continue
		}
		if m.Servers++; home == nil || !fresh {
			doubtful++
		}
		if home != nil {
			home.occupy(demandOf(s), 1)
		} else {
			homeless[s.HostID] = append(homeless[s.HostID], s)
		}
	}
	for _, s := range m.DeletedServers.Data {
		old, fresh := m.counted(s.Created, max(s.Created, s.Launched))
		switch homes := byID[s.HostID]; {
		case fresh || s.HostID == "":
			continue
		case old && len(homes) == 1 && !timeOf(s.Updated).Before(m.until):
			joined[homes[0]].vacate(demandOf(&s))
		default:
			doubtful++
		}
		m.Servers++
	}
	if deleted := m.DeletedServers; !deleted.OK() && deleted.Status != cloud.NotAsked {
		m.Doubts[model.NoValidHost] = "the servers deleted since the capacity file could not be listed: " + deleted.Why()
	}
	if doubtful > 0 {
		m.Doubts[model.NoValidHost] = fmt.Sprintf("%s came or went since the capacity file, which only a newer one can allow for exactly",
			model.Count(doubtful, "server"))
		occupyAnywhere(joined, homeless)
	}
}

func demandOf(servers ...*cloud.Server) map[string]int64 {
	demand := map[string]int64{}
	for _, s := range servers {
		for class, amount := range newRequest(&s.Flavor, nil, s.VolumeBacked).totals() {
			demand[class] += amount
		}
	}
	return demand
}

// occupyAnywhere loads every host with the worst that it could hold. Servers with
// one hostId share a host, and those with none yet may join any.
func occupyAnywhere(hosts []*host, byHostID map[string][]*cloud.Server) {
	worst, most := map[string]int64{}, 0
	for id, servers := range byHostID {
		if id != "" {
			servers = slices.Concat(servers, byHostID[""])
		}
		most = max(most, len(servers))
		for class, amount := range demandOf(servers...) {
			worst[class] = max(worst[class], amount)
		}
	}
	for _, h := range hosts {
		h.occupy(worst, most)
	}
}

// occupy charges each class to the provider that has most of it free.
func (h *host) occupy(demand map[string]int64, servers int) {
	h.Servers += servers
	for class, amount := range demand {
		if class == pcpu && !h.stocks(pcpu) {
			class = vcpu
		}
		var best *cloud.Provider
		free := func(p *cloud.Provider) int64 { return p.Inventories[class].Capacity - p.Inventories[class].Used }
		for _, p := range h.providers {
			if _, has := p.Inventories[class]; has && (best == nil || free(p) > free(best)) {
				best = p
			}
		}
		if best != nil {
			charge(best, class, amount)
		}
	}
}

// vacate gives back what one server held.
func (h *host) vacate(demand map[string]int64) {
	h.Servers = max(h.Servers-1, 0)
	for class, amount := range demand {
		if class == pcpu && !h.stocks(pcpu) {
			class = vcpu
		}
		if at := slices.IndexFunc(h.providers, func(p *cloud.Provider) bool { return p.Inventories[class].Used >= amount }); at >= 0 {
			charge(h.providers[at], class, -amount)
		}
	}
}

// charge leaves the operator's own map as it is.
func charge(provider *cloud.Provider, class string, amount int64) {
	inventory := provider.Inventories[class]
	inventory.Used += amount
	provider.Inventories = maps.Clone(provider.Inventories)
	provider.Inventories[class] = inventory
}

// addVolumes charges a new volume to every pool that could have taken it.
func (m *Merge) addVolumes() {
	volumes := &m.OpenStack.Volumes
	if volumes.Status == cloud.NotAsked {
		m.Pools = cloud.Section[[]cloud.Pool]{}
		return
	} else if !volumes.OK() {
		m.Withdraw(model.NoValidBackend, "the volumes made since the capacity file could not be listed: "+volumes.Why())
		return
	}
	m.Pools.Data, volumes.Data = slices.Clone(m.Pools.Data), slices.Clone(volumes.Data)
	t, p, doubtful := &target{OpenStack: m.OpenStack}, newPooler(nil, m.OpenStack, ""), 0
	for i, v := range volumes.Data {
		old, fresh := m.counted(v.Created, v.Created)
		if old || v.Status == "error" {
			continue
		}
		homes := 0
		for j := range m.Pools.Data {
			if pool := &m.Pools.Data[j]; p.refusal(*pool, storageUse{kind: t.typeNamed(v.Type), zone: v.Zone, pool: v.Pool}) == "" {
				pool.ProvisionedGB, pool.FreeGB = pool.ProvisionedGB+float64(v.SizeGB), pool.FreeGB-float64(v.SizeGB)
				homes, volumes.Data[i].Pool = homes+1, pool.Name
			}
		}
		if m.Volumes++; homes > 1 || !fresh {
			doubtful, volumes.Data[i].Pool = doubtful+1, v.Pool
		}
	}
	if doubtful > 0 {
		m.Doubts[model.NoValidBackend] = fmt.Sprintf("%s came since the capacity file, which only a newer one can allow for exactly",
			model.Count(doubtful, "volume"))
	}
}
