package capacity

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/openstack/nova"
	"github.com/tffit/tffit/preflight/internal/openstack/project"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
)

// A hostMerge books the servers that came or went since the file on its hosts.
type hostMerge struct {
	*Merge
	inventory *nova.Inventory
	// byHostID has the hosts behind each of Nova's hostIds. One service may have many
	// bare-metal nodes.
	byHostID map[string][]int
	// homeless has, by hostId, the new servers whose host cannot be told.
	homeless map[string][]*cloud.Server
	doubtful int
}

func (m *Merge) mergeHosts(hosts cloud.Hosts) {
	servers, listed := m.own.Servers().Get(rule.Aside)
	if !listed {
		m.Withdraw(rule.NoValidHost, "the servers made since the capacity file could not be listed: "+m.Servers.Why())
		return
	}
	h := &hostMerge{
		Merge:     m,
		inventory: nova.NewInventory(hosts),
		byHostID:  map[string][]int{},
		homeless:  map[string][]*cloud.Server{},
	}
	for i, host := range hosts.Hosts {
		id := hostID(m.ProjectID, host.Service)
		h.byHostID[id] = append(h.byHostID[id], i)
	}
	servers = slices.Clone(servers)
	for i := range servers {
		h.addServer(&servers[i])
	}
	deleted, listed := m.own.DeletedServers().Get(rule.Aside)
	for i := range deleted {
		h.removeServer(&deleted[i])
	}
	if !listed && m.DeletedServers.Status != cloud.NotAsked {
		m.Doubts[rule.NoValidHost] = "the servers deleted since the capacity file could not be listed: " + m.DeletedServers.Why()
	}
	if h.doubtful > 0 {
		m.Doubts[rule.NoValidHost] = onlyANewerFile(words.Count(h.doubtful, "server") + " came or went")
		h.occupyEveryHost()
	}
	m.Hosts = cloud.Known(h.inventory.Hosts)
	m.Servers = cloud.Known(servers)
}

// hostID is the name under which Nova shows a host to a project.
func hostID(projectID, service string) string {
	return fmt.Sprintf("%x", sha256.Sum224([]byte(projectID+service)))
}

// addServer also gives the server the name that its host has in the file.
func (h *hostMerge) addServer(server *cloud.Server) {
	homes := h.byHostID[server.HostID]
	server.Host = ""
	if len(homes) == 1 {
		server.Host = h.inventory.Hosts.Hosts[homes[0]].Name
	}
	old, fresh := h.counted(server.Created, max(server.Created, server.Launched))
	if server.Status != "BUILD" && (old || server.HostID == "") {
		return
	}
	h.ServersSince++
	if len(homes) != 1 || !fresh {
		h.doubtful++
	}
	if len(homes) == 1 {
		h.inventory.Occupy(homes[0], resourcesOf(server), 1)
	} else {
		h.homeless[server.HostID] = append(h.homeless[server.HostID], server)
	}
}

func (h *hostMerge) removeServer(server *cloud.Server) {
	old, fresh := h.counted(server.Created, max(server.Created, server.Launched))
	if fresh || server.HostID == "" {
		return
	}
	h.ServersSince++
	homes := h.byHostID[server.HostID]
	wentAfterFile := !project.TimeOf(server.Updated).Before(h.until)
	if old && wentAfterFile && len(homes) == 1 {
		h.inventory.Vacate(homes[0], resourcesOf(server))
	} else {
		h.doubtful++
	}
}

// occupyEveryHost loads every host with the worst that it could hold. Servers with
// one hostId share a host, and those with none yet may join any.
func (h *hostMerge) occupyEveryHost() {
	worst := map[string]int64{}
	most := 0
	for id, servers := range h.homeless {
		if id != "" {
			servers = slices.Concat(servers, h.homeless[""])
		}
		most = max(most, len(servers))
		for class, amount := range resourcesOf(servers...) {
			worst[class] = max(worst[class], amount)
		}
	}
	for i := range h.inventory.Hosts.Hosts {
		h.inventory.Occupy(i, worst, most)
	}
}

func resourcesOf(servers ...*cloud.Server) map[string]int64 {
	sums := map[string]int64{}
	for _, server := range servers {
		for class, amount := range nova.SpecOf(server).Resources() {
			sums[class] += amount
		}
	}
	return sums
}
