package openstack

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var noValidHost = model.Rule{Name: model.NoValidHost, Doc: `
A server must fit whole on one host, so a cloud can be far from full and still
have no room. Each host is judged as Placement does: (total - reserved) x ratio,
less what is used, and never more than max_unit for one server. Traits, zones,
disabled and down hosts, server groups and the filters of --nova-conf rule hosts
out. A boot volume spares the root disk, but not ephemeral disk or swap. A
resize needs room for the whole new flavor, by default on another host.

Where flavors are mixed, or destroys make room for creates, the apply is
replayed in many orders with Nova's weighers, which spread. Three or more
members of an anti-affinity group that are created at once are a risk even with
hosts to spare. For pinned, huge-page, NUMA and PCI flavors a shortage stands,
but a fit is unchecked.`}

func checkHosts(c *model.Check, site []*target) {
	var servers, scheduled []*server
	reader := site[0]
	for _, t := range site {
		servers = append(servers, t.servers...)
		if t.Hosts.OK() && !reader.Hosts.OK() {
			reader = t
		}
	}
	for _, s := range servers {
		if s.scheduled {
			scheduled = append(scheduled, s)
		}
	}
	if len(scheduled) == 0 {
		return
	}
	var finding *model.Finding
	if reader.operatorReadable(reader.Hosts, model.NoValidHost, "host capacity", instancesOf(scheduled)...) {
		finding = placeServers(c, reader, site, servers)
	}
	if finding != nil {
		c.Report(finding)
	}
	for _, t := range site {
		if t.noteBurst(); !reader.Hosts.OK() {
			t.noteRepeats()
		}
		for _, g := range t.groups {
			// A race is beside the point for members that cannot all be placed.
			if finding == nil || finding.Severity != report.SeverityFail ||
				!slices.ContainsFunc(g.joiners(), func(s *server) bool { return slices.Contains(finding.About, s.Instance) }) {
				g.checkRace()
			}
		}
	}
}

// placeServers judges the hosts with each doubt against the plan, and, if that
// finds something, again with each in its favour: only then is it no guess.
func placeServers(c *model.Check, reader *target, site []*target, servers []*server) *model.Finding {
	build := func(hopeful bool) *scheduler {
		sc := newScheduler(reader, hopeful)
		sc.addServers(servers)
		for _, t := range site {
			if slices.ContainsFunc(t.servers, func(s *server) bool { return s.scheduled && s.StateInDoubt() }) {
				sc.doubtState(t)
			}
		}
		return sc
	}
	sc := build(false)
	if hidden := sc.read.NovaHidden; hidden != "" {
		c.Unchecked(model.NoValidHost, "which hosts are down and in which zone could not be read: "+hidden, operatorCure, sc.Owners...)
	}
	if sc.read.FromStatistics {
		c.Assume("Placement could not be read, so the allocation ratios are assumed: those of --nova-conf, or else 4 for CPUs and 1 for memory and disk")
	}
	finding, result := c.Place(&sc.Placing)
	if finding != nil && len(sc.doubts) > 0 {
		doubts, about := sc.doubts, finding.About
		sc = build(true)
		if finding, result = c.Place(&sc.Placing); finding == nil {
			cure := operatorCure
			if slices.ContainsFunc(about, (*model.Instance).StateInDoubt) {
				cure = model.StateCure
			}
			c.Unchecked(model.NoValidHost, "the hosts may be short, but "+strings.Join(doubts, ", and "), cure, about...)
		}
	}
	// Specs can send a server to other stock altogether, such as bare metal or pinned CPUs.
	if finding != nil && slices.ContainsFunc(servers, func(s *server) bool { return s.scheduled && s.flavor.SpecsHidden }) {
		c.Unchecked(model.NoValidHost, "the hosts may be short, but a flavor's extra specs could not be read",
			"let the applying identity read them", finding.About...)
		return nil
	}
	if finding == nil {
		sc.checkProviderRace()
	} else if len(result.Shortages) > 0 {
		finding.MoreRemedies = func() []model.Remedy { return sc.remedies(reader, result.Shortages[0]) }
	}
	if !result.Proved && len(sc.Shapes) > 1 {
		reader.assumeDefault("the weighers spread servers over the hosts")
	}
	return finding
}
