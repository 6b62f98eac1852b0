package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

const (
	affinity         = "affinity"
	antiAffinity     = "anti-affinity"
	softAffinity     = "soft-affinity"
	softAntiAffinity = "soft-anti-affinity"
)

// A group is a server group that gains or moves members.
type group struct {
	cloud.ServerGroup
	target *target
	// maker is nil for a group that exists.
	maker *model.Instance
}

func (t *target) findGroup(s *server) *group {
	hints := s.After.Get("scheduler_hints")
	wanted := hints.First().Get("group")
	if wanted.Unset() && hints.Known() {
		return nil
	}
	if maker := t.check.Follow(s.Instance, wanted, groupType); maker != nil {
		return t.plannedGroup(s, maker)
	}
	if !wanted.Known() {
		t.check.Unchecked(model.NoValidHost, fmt.Sprintf("which server group %s joins cannot be told", s.Address.Resource()),
			"give the HCL with --config-dir, or create the group first with -target", s.Instance)
		return nil
	}
	if !t.readable(t.ServerGroups, model.NotFound, "the server groups", s.Instance) {
		return nil
	}
	found := t.existingGroup(func(g cloud.ServerGroup) bool { return g.ID == wanted.Text() })
	if found == nil {
		t.missing(s.Instance, "server group", "", wanted.Text(), fmt.Sprintf("Instance group %s could not be found.", wanted.Text()), nil)
	}
	return found
}

func (t *target) groupOf(serverID string) *group {
	return t.existingGroup(func(g cloud.ServerGroup) bool { return slices.Contains(g.Members, serverID) })
}

func (t *target) existingGroup(matches func(cloud.ServerGroup) bool) *group {
	if at := slices.IndexFunc(t.groups, func(g *group) bool { return g.maker == nil && matches(g.ServerGroup) }); at >= 0 {
		return t.groups[at]
	}
	at := slices.IndexFunc(t.ServerGroups.Data, matches)
	if at < 0 {
		return nil
	}
	t.groups = append(t.groups, &group{ServerGroup: t.ServerGroups.Data[at], target: t})
	return t.groups[len(t.groups)-1]
}

func (t *target) plannedGroup(s *server, maker *model.Instance) *group {
	if at := slices.IndexFunc(t.groups, func(g *group) bool { return g.maker == maker }); at >= 0 {
		return t.groups[at]
	}
	policy, most := maker.After.Get("policies").First(), maker.After.Get("rules").First().Get("max_server_per_host")
	if policy.Pending() || most.Pending() {
		t.check.Unknown(model.NoValidHost, maker, "policies")
		return nil
	}
	t.groups = append(t.groups, &group{target: s.target, maker: maker, ServerGroup: cloud.ServerGroup{
		Name: cmp.Or(maker.After.Get("name").Text(), maker.Address.String()), Policy: policy.Text(), MaxPerHost: int(number(most)),
	}})
	return t.groups[len(t.groups)-1]
}

func (g *group) perHost() int { return max(g.MaxPerHost, 1) }

// joiners returns the servers that the scheduler places as members.
func (g *group) joiners() (joiners []*server) {
	for _, s := range g.target.servers {
		if s.group == g && s.scheduled {
			joiners = append(joiners, s)
		}
	}
	return joiners
}

// checkRace reports members of a hard group that are scheduled at once. The
// scheduler does not see the others' choices, so they pick the same host and the
// same alternates, and the hosts' late check throws all but one off each time.
func (g *group) checkRace() {
	t, joiners := g.target, instancesOf(g.joiners())
	if g.Policy != antiAffinity && g.Policy != affinity || g.Policy == affinity && len(g.Members) > 0 {
		return
	}
	atOnce := t.check.AtOnce(joiners)
	if atOnce <= g.perHost() {
		return
	}
	attempts := int(t.settings.number("scheduler.max_attempts", 3))
	finding := &model.Finding{About: joiners, Stage: model.AtScheduling, Cause: model.Race, Finding: report.Finding{
		Rule: model.NoValidHost, Severity: report.SeverityNote,
		Summary: fmt.Sprintf("%d members of %s group %q are scheduled at once", atOnce, g.Policy, g.Name),
		Fix:     "Create the members one at a time, with -parallelism=1.",
	}}
	switch {
	case t.settings.flag("workarounds.disable_group_policy_check_upcall", false):
		finding.Evidence = []string{"This cloud does not check the policy again on the host, so a race would break it silently."}
	case g.Policy == affinity || atOnce < attempts:
		finding.Evidence = []string{fmt.Sprintf("They may pick conflicting hosts, which Nova's %d attempts nearly always put right.", attempts)}
	default:
		finding.Severity, finding.Failing, finding.FailingMax = report.SeverityRisk, 1, len(joiners)-1
		finding.Summary = fmt.Sprintf("%d members of anti-affinity group %q race for the same hosts", atOnce, g.Name)
		finding.Error = "Exceeded maximum number of retries. Exhausted all hosts available for retrying build failures"
		finding.Evidence = []string{fmt.Sprintf("Members that are scheduled at once pick the same host and the same alternates. "+
			"Each has %d attempts, so some can lose them all, however many hosts are free.", attempts)}
		t.assumeDefault("max_attempts is 3")
		if g.maker != nil && g.maker.Action == plan.Create {
			finding.Remedies = []model.Remedy{g.softened()}
		}
	}
	t.check.Report(finding)
}

// together keeps each affinity group on the hosts that it already uses.
type together struct {
	// groupOfShape and groupOfRelease hold nil where there is no such group.
	groupOfShape, groupOfRelease []*group
	binOfRelease                 []int
	members                      map[*group]map[int]int
}

func (a *together) Refusal(shape, bin int) string {
	g := a.groupOfShape[shape]
	if hosts := a.members[g]; len(hosts) > 0 && hosts[bin] == 0 {
		return fmt.Sprintf("away from affinity group %q", g.Name)
	}
	return ""
}

func (a *together) Placed(shape, bin int) { a.add(a.groupOfShape[shape], bin, 1) }

func (a *together) Released(release int) {
	a.add(a.groupOfRelease[release], a.binOfRelease[release], -1)
}

func (a *together) add(g *group, bin, change int) {
	if g == nil || g.Policy != affinity {
		return
	}
	if a.members[g] == nil {
		a.members[g] = map[int]int{}
	}
	if a.members[g][bin] += change; a.members[g][bin] <= 0 {
		delete(a.members[g], bin)
	}
}
