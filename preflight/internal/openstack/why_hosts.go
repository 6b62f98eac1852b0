package openstack

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// standIn is an instance for rules to hang their gaps on.
func standIn() *model.Instance { return &model.Instance{Change: &plan.Change{Block: &plan.Block{}}} }

// asAsked rebuilds the request behind a server. Until it has a host, the zone
// that it shows is the one that was asked for.
func (w *investigator) asAsked(old *cloud.Server) *server {
	s := &server{Instance: standIn(), target: w.target, flavor: &old.Flavor, volumeBacked: old.VolumeBacked, old: old, group: w.groupOf(old.ID)}
	if old.HostID == "" {
		s.zone = cmp.Or(old.Zone, w.settings["DEFAULT.default_schedule_zone"])
	}
	if images := w.Images[cloud.ImageByID(old.ImageID)].Data; len(images) == 1 {
		s.image = &images[0]
	}
	return s
}

// surveyHosts returns how a request fares now.
func (w *investigator) surveyHosts(s *server) (*scheduler, *report.Now, []fit.Row) {
	sc := newScheduler(w.target, false)
	index := sc.shape(s)
	shape := fit.Shape{Offers: slices.Clone(sc.Shapes[index].Offers)}
	for bin := range shape.Offers {
		if refusal := sc.affinities.Refusal(index, bin); refusal != "" && shape.Offers[bin].Refusal == "" {
			shape.Offers[bin] = fit.Offer{Refusal: refusal}
		}
	}
	own, known := sc.binOf(s.old)
	if s.resized && !sc.settings.flag("DEFAULT.allow_resize_to_same_host", false) {
		if w.assumeDefault("a resize must move to another host"); known {
			shape.Offers[own] = fit.Offer{Refusal: "the host that it must leave"}
		} else {
			sc.upperBound(s, "the host of a server that is resized could not be read")
		}
	}
	room, rows := survey(&sc.Placing, shape)
	if g := s.group; g != nil && g.Policy == affinity && room != nil && len(rows) > 0 {
		// All members go to one host.
		room = new(slices.MaxFunc(rows, func(a, b fit.Row) int { return a.Fits - b.Fits }).Fits)
	}
	return sc, describeNow(&sc.Placing, sc.Labels[index], room, rows), rows
}

func (w *investigator) lookAtHosts(c *report.Case, s *server) (sc *scheduler, rows []fit.Row) {
	if !w.hostsReadable(s.Instance) {
		return nil, nil
	}
	w.readable(w.ServerGroups, model.NoValidHost, "the server groups", s.Instance)
	sc, c.Now, rows = w.surveyHosts(s)
	// The scheduler ties the gap of a group with hidden members to its joiners, and there are none here.
	c.Now.AtMost = s.doubted() || s.group != nil && slices.ContainsFunc(s.group.Members, func(id string) bool {
		member := w.serversByID[id]
		return member == nil || member.HostID != "" && member.Host == ""
	})
	return sc, rows
}

func (s *server) described() string {
	text := "flavor " + label(s.flavor, newRequest(s.flavor, s.image, s.volumeBacked))
	if s.zone != "" {
		text += " in zone " + s.zone
	}
	if s.group != nil {
		text += fmt.Sprintf(" in %s group %q", s.group.Policy, s.group.Name)
	}
	return text
}

// explainHosts returns what to ask of an operator, if anything.
func (w *investigator) explainHosts(c *report.Case, old *cloud.Server) (plea string) {
	s, wanted := w.asAsked(old), len(c.Subjects)
	c.Evidence = append(c.Evidence, fmt.Sprintf("The scheduler had no host for %s. Quota was not the cause.", s.described()))
	plea = fmt.Sprintf("Could you make room for %d more of %s, or tell us what would fit?", wanted, s.described())
	sc, rows := w.lookAtHosts(c, s)
	switch {
	case sc == nil:
		c.Advice = append(c.Advice, fmt.Sprintf("Ask for %d fewer: unless the cloud has changed, the same request fails again. %s", wanted, mindTheCount))
		return plea
	case roomFor(c.Now, wanted) && c.Now.AtMost:
		c.Evidence = append(c.Evidence, "What can be read shows room, so the cause may lie in what was not checked.")
		return plea
	case roomFor(c.Now, wanted):
		c.Evidence = append(c.Evidence, "There is room now: it was freed since, or was lost in a race, or a filter or hint that tffit cannot see rules it out.")
		c.Advice = append(c.Advice, "Apply again, with -parallelism=1 if it recurs.")
		return ""
	}
	if left := stranded(rows, c.Now.Places.Resource, *c.Now.Room); left != nil {
		if left.Unit == "MiB" && left.Amount > 10<<10 {
			left.Amount -= left.Amount % 1024 // Whole GiB read better.
		}
		c.Evidence = append(c.Evidence, fmt.Sprintf("The hosts have %s of %s free in pieces too small for this flavor.", amountOf(left.Amount, left.Resource), left.Resource))
	}
	c.Advice = append(c.Advice, fmt.Sprintf("Ask for %d fewer. %s", wanted-*c.Now.Room, mindTheCount))
	c.Advice = append(c.Advice, w.alternatives(s, wanted)...)
	var disabled []string
	for _, row := range rows {
		if row.Refusal == serviceDisabled {
			disabled = append(disabled, sc.Bins[row.Bin])
		}
	}
	if len(disabled) > 0 {
		c.Advice = append(c.Advice, "Ask an operator whether "+model.List(disabled)+" can be enabled.")
	}
	if w.Admin {
		return ""
	}
	return plea
}

// alternatives tries the zones and flavors that a check would suggest.
func (w *investigator) alternatives(s *server, wanted int) (advice []string) {
	var zones, flavors []string
	for _, zone := range w.ComputeZones.Data {
		moved := *s
		if moved.zone = zone; s.zone != "" && zone != s.zone && w.hasRoom(&moved, wanted) {
			zones = append(zones, zone)
		}
	}
	if len(zones) > 0 {
		advice = append(advice, fmt.Sprintf("Use a zone whose hosts have room for %d: %s. That replaces any healthy servers of the same block.", wanted, model.List(zones)))
	}
	for _, remedy := range s.otherFlavors() {
		changed := *s
		listed := w.listedFlavors(name{value: remedy.Edit(s.Change).Get("flavor_id"), byID: true})
		if len(listed) != 1 {
			continue
		}
		if changed.flavor = listed[0]; w.hasRoom(&changed, wanted) {
			flavors = append(flavors, label(changed.flavor, newRequest(changed.flavor, s.image, s.volumeBacked)))
		}
	}
	if len(flavors) > 0 {
		advice = append(advice, fmt.Sprintf("Use a flavor of which the hosts have room for %d: %s. That resizes any healthy servers of the same block.", wanted, model.List(flavors)))
	}
	return advice
}

// hasRoom tries a changed request, and keeps its gaps out of the result.
func (w *investigator) hasRoom(s *server, wanted int) bool {
	kept := w.check
	defer func() { w.check = kept }()
	w.check = &model.Check{Apply: kept.Apply, Snapshot: kept.Snapshot}
	_, now, _ := w.surveyHosts(s)
	mismatch, _ := w.mismatch(s, s.flavor)
	return roomFor(now, wanted) && len(w.check.Gaps) == 0 && mismatch == ""
}

func (w *investigator) resizeFlavor() *cloud.Flavor {
	at := slices.IndexFunc(w.Flavors.Data, func(f cloud.Flavor) bool { return f.Name == w.ResizeTo || f.ID == w.ResizeTo })
	if at < 0 || w.ResizeTo == "" {
		return nil
	}
	return &w.Flavors.Data[at]
}

func (w *investigator) explainResize(c *report.Case, old *cloud.Server, action cloud.Action) {
	c.Summary = "a resize failed"
	c.Evidence = []string{fmt.Sprintf("The server is %s, and still has flavor %s.", old.Status, old.Flavor.Name)}
	onHost := slices.ContainsFunc(action.FailedSteps, func(step string) bool { return strings.HasPrefix(step, "compute_") })
	switch {
	case diagnose(c.Message, action).cause == model.NoValidHost:
		c.Cause, c.Summary = model.NoValidHost, "a resize found no host"
	case onHost:
		c.Evidence = append(c.Evidence, "A host was found, and then "+model.List(action.FailedSteps)+" failed.")
		w.forOperator(c, lookInLogs)
		return
	case len(action.FailedSteps) > 0 && c.Message == "":
		c.Evidence = append(c.Evidence, "It failed before it reached a host, which is how NoValidHost shows. Nova tells the reason only to an administrator.")
	}
	c.Evidence = append(c.Evidence, "A resize needs room for the whole new flavor, by default on another host.")
	s := w.asAsked(old)
	s.resized = true
	if s.flavor = w.resizeFlavor(); s.flavor != nil {
		w.lookAtHosts(c, s)
	} else {
		c.Advice = append(c.Advice, "Nova does not record the flavor that was asked for: give it with --flavor to see what rules the hosts out.")
	}
	if !w.hostsReadable() {
		w.forOperator(c, "Is there another host with room for the new flavor?")
		return
	}
	w.check.Assume("a server that is resized was not created in a named zone, which would confine it there")
	var open []string
	for i, flavor := range w.Flavors.Data {
		if s.flavor = &w.Flavors.Data[i]; flavor.Name != old.Flavor.Name && w.hasRoom(s, 1) {
			open = append(open, flavor.Name)
		}
	}
	if len(open) > 0 {
		c.Advice = append(c.Advice, "A resize would find a host now for: "+model.List(open)+".")
	} else {
		c.Advice = append(c.Advice, "No flavor is sure to find a host now. An operator could make room on another host, or allow a resize in place.")
	}
}
