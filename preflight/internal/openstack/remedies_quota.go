package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// An excess is a quota that the plan goes over, with the limit that would do.
type excess struct {
	service, name string
	limit, needed int64
}

// editQuotas returns a snapshot in which each of the target's quotas has passed through edit.
func (t *target) editQuotas(snapshot *cloud.Snapshot, edit func(service, name string, quota *cloud.Quota)) *cloud.Snapshot {
	return altered(snapshot, t.OpenStack, func(o *cloud.OpenStack) {
		for service, section := range map[string]*cloud.Section[map[string]cloud.Quota]{
			"Nova": &o.ComputeQuotas, "Cinder": &o.VolumeQuotas, "Neutron": &o.NetworkQuotas, "Keystone": &o.UnifiedLimits,
		} {
			section.Data = maps.Clone(section.Data)
			for name, quota := range section.Data {
				edit(service, name, &quota)
				section.Data[name] = quota
			}
		}
	})
}

// quotaRemedies are offered once for all of a project's quotas, since curing one
// of two cures nothing.
func (t *target) quotaRemedies() []model.Remedy {
	remedies := []model.Remedy{t.raising()}
	if release, found := t.releasing(); found {
		remedies = append(remedies, release)
	}
	return remedies
}

func (t *target) raising() model.Remedy {
	var changes, commands []string
	for _, e := range t.excesses {
		changes = addOnce(changes, fmt.Sprintf("%s from %d to %d", e.name, e.limit, e.needed))
		commands = addOnce(commands, t.raiseCommand(e))
	}
	return model.Remedy{
		Suggestion: report.Suggestion{
			Kind: "raise-quota", Summary: "Raise the quota of " + strings.Join(changes, " and "),
			Command: strings.Join(commands, " && "), NeedsOperator: true,
		},
		Alter: func(snapshot *cloud.Snapshot) *cloud.Snapshot {
			return t.editQuotas(snapshot, func(service, name string, quota *cloud.Quota) {
				for _, e := range t.excesses {
					if e.service == service && e.name == name {
						quota.Limit = max(quota.Limit, e.needed)
					}
				}
			})
		},
	}
}

// quotaFlags has the options of `openstack quota set` that are not the quota's own name.
var quotaFlags = map[string]string{
	"network": "networks", "subnet": "subnets", "port": "ports", "router": "routers", "floatingip": "floating-ips",
	"security_group": "secgroups", "security_group_rule": "secgroup-rules", "rbac_policy": "rbac-policies",
	"subnetpool": "subnetpools", "trunk": "trunks",
}

func (t *target) raiseCommand(e excess) string {
	project := shell.Word(t.ProjectID)
	if e.service == "Keystone" {
		return fmt.Sprintf("openstack limit create --service nova --project %s --resource-limit %d %s", project, e.needed, shell.Word(e.name))
	}
	flag, volumeType := cmp.Or(quotaFlags[e.name], strings.ReplaceAll(e.name, "_", "-")), ""
	if kind, name, perType := strings.Cut(e.name, "_"); perType && (kind == "volumes" || kind == "gigabytes") {
		flag, volumeType = kind, " --volume-type "+shell.Word(name)
	}
	return fmt.Sprintf("openstack quota set --%s %d%s %s", flag, e.needed, volumeType, project)
}

// An idler holds quota and serves nothing.
type idler struct {
	label string
	holds map[string]int64
}

// idlers returns those that this configuration neither manages nor uses.
func (t *target) idlers() (idlers []idler) {
	ours := map[string]bool{}
	for _, instance := range t.instances {
		ours[instance.Before.Get("id").Text()] = true
	}
	for _, a := range t.attachments {
		if a.volume.existing != nil {
			ours[a.volume.existing.ID] = true
		}
	}
	for _, s := range t.Servers.Data {
		if s.Status == "ERROR" && !ours[s.ID] {
			idlers = append(idlers, idler{fmt.Sprintf("server %s (%s, in ERROR)", s.Name, s.ID),
				map[string]int64{"instances": 1, "servers": 1, "cores": s.Flavor.VCPUs, "ram": s.Flavor.RAMMB}})
		}
	}
	for _, address := range t.FloatingIPs.Data {
		if address.PortID == "" && !ours[address.ID] {
			idlers = append(idlers, idler{fmt.Sprintf("floating IP %s (not associated)", address.Address), map[string]int64{"floatingip": 1}})
		}
	}
	for _, status := range []string{"error", "available"} {
		for _, v := range t.Volumes.Data {
			if v.Status == status && !ours[v.ID] {
				idlers = append(idlers, idler{fmt.Sprintf("volume %s (%s, %d GiB, %s)", v.Name, v.ID, v.SizeGB, status),
					map[string]int64{"volumes": 1, "volumes_" + v.Type: 1, "gigabytes": v.SizeGB, "gigabytes_" + v.Type: v.SizeGB}})
			}
		}
	}
	return idlers
}

// releasing picks idlers until every excess is covered.
func (t *target) releasing() (remedy model.Remedy, found bool) {
	freed := map[string]int64{}
	remedy.Suggestion = report.Suggestion{
		Kind: "release-idle", Summary: "Delete what holds the quota and is idle",
		Detail: []string{"None of it is in this configuration. Idle is not unwanted: ask its owner first."},
	}
	for _, idle := range t.idlers() {
		if slices.ContainsFunc(t.excesses, func(e excess) bool { return idle.holds[e.name] > 0 && freed[e.name] < e.needed-e.limit }) {
			remedy.Suggestion.Destroys = append(remedy.Suggestion.Destroys, idle.label)
			for name, amount := range idle.holds {
				freed[name] += amount
			}
		}
	}
	remedy.Alter = func(snapshot *cloud.Snapshot) *cloud.Snapshot {
		return t.editQuotas(snapshot, func(_, name string, quota *cloud.Quota) { quota.Used -= freed[name] })
	}
	return remedy, len(freed) > 0 && !slices.ContainsFunc(t.instances, (*model.Instance).StateInDoubt)
}
