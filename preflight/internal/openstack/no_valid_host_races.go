package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/openstack/nova"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

// checkGroupRace reports members of a strict group that are scheduled at once. The
// scheduler does not see the others' choices, so they pick the same host and the same
// alternates, and the hosts' late check throws all but one off each time.
func checkGroupRace(pass *rule.Pass, settings nova.Settings, group *demand.Group, shortages []*rule.Finding) {
	races := group.Policy == nova.AntiAffinity || group.Policy == nova.Affinity && len(group.Members) == 0
	joiners := demand.InstancesOf(group.Joiners)
	if !races || failsAnyway(joiners, shortages) {
		return
	}
	atOnce := pass.AtOnce(joiners)
	if atOnce <= max(group.MaxPerHost, 1) {
		return
	}
	attempts := int(settings.Number("scheduler.max_attempts", 3))
	finding := &rule.Finding{About: joiners, Stage: rule.AtScheduling, Cause: rule.Race}
	finding.Severity = report.SeverityNote
	finding.Summary = fmt.Sprintf("%d members of %s group %q are scheduled at once", atOnce, group.Policy, group.Name)
	finding.Fix = "Create the members one at a time, with -parallelism=1."
	switch {
	case settings.Flag("workarounds.disable_group_policy_check_upcall", false):
		finding.Evidence = []string{
			"This cloud does not check the policy again on the host, so a race would break it silently.",
		}
	case group.Policy == nova.Affinity || atOnce < attempts:
		finding.Evidence = []string{
			fmt.Sprintf("They may pick conflicting hosts, which Nova's %d attempts nearly always put right.", attempts),
		}
	default:
		finding.Severity = report.SeverityRisk
		finding.Failing = 1
		finding.FailingMax = len(joiners) - 1
		finding.Summary = fmt.Sprintf("%d members of anti-affinity group %q race for the same hosts", atOnce, group.Name)
		finding.Error = "Exceeded maximum number of retries. Exhausted all hosts available for retrying build failures"
		finding.Evidence = []string{fmt.Sprintf("Members that are scheduled at once pick the same host and the same "+
			"alternates. Each has %d attempts, so some can lose them all, however many hosts are free.", attempts)}
		finding.Remedies = softenGroup(group)
		settings.AssumeDefault(pass, "max_attempts is 3")
		if slices.ContainsFunc(joiners, pass.MayExist) {
			pass.Unchecked(rule.Undecided{Question: finding.Summary, Doubt: rule.StateUnread{}}, joiners...)
			return
		}
	}
	pass.Report(finding)
}

// failsAnyway reports whether some members cannot be placed at all. A race is then
// beside the point.
func failsAnyway(members []*apply.Instance, shortages []*rule.Finding) bool {
	for _, shortage := range shortages {
		loses := func(member *apply.Instance) bool { return slices.Contains(shortage.About, member) }
		if shortage.Severity == report.SeverityFail && slices.ContainsFunc(members, loses) {
			return true
		}
	}
	return false
}

// noteRepeatedRequests tells someone who cannot see the hosts what the last apply
// found. It is a note, since room may have been made since.
func noteRepeatedRequests(pass *rule.Pass, t *demand.Target) {
	var repeats []*apply.Instance
	var flavors, ids []string
	var last string
	for _, s := range t.Servers {
		if !s.NeedsHost || s.Action != plan.Replace {
			continue
		}
		old, seen := s.Old.Get(rule.Aside)
		spec, known := s.Spec(rule.Aside)
		foundNoHost := seen && old.Status == "ERROR" && strings.Contains(old.Fault, "No valid host")
		if foundNoHost && known && old.Flavor.Name == spec.Flavor.Name {
			repeats = append(repeats, s.Instance)
			flavors = append(flavors, spec.Label())
			ids = append(ids, old.ID)
			last = max(last, cmp.Or(old.FaultAt, old.Created))
		}
	}
	if len(repeats) == 0 {
		return
	}
	slices.Sort(flavors)
	finding := &rule.Finding{About: repeats}
	finding.Severity = report.SeverityNote
	finding.Summary = "this plan repeats a request that found no host at " + last
	finding.Evidence = []string{fmt.Sprintf("It replaces %s that ended in ERROR with NoValidHost. They hold quota but "+
		"no host, so destroying them makes no room: unless the cloud has changed, the same will happen again.",
		words.Count(len(repeats), "server"))}
	finding.Fix = fmt.Sprintf(`Send this to the cloud's operator: "Project %s (%s) in %s needs room for %s of flavor %s. `+
		`At %s, these failed with NoValidHost: %s. Could you make room, or tell us what would fit?"`,
		t.Target.Project, t.ID, t.Target.Region, words.Count(len(repeats), "more server"),
		words.List(slices.Compact(flavors)), last, words.List(ids))
	pass.Report(finding)
}
