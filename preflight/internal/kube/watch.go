package kube

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

// A watch follows the replays for pods that get a node and then cannot start
// there. The scheduler knows nothing of these hazards, so they refuse no bin.
type watch struct {
	// hazards and rooms are by shape. rooms has the pods that each bin holds at first.
	hazards [][]*hazard
	rooms   [][]fit.Row
	replays int
}

// A hazard is one way in which a workload's pod may be stuck on its node.
type hazard struct {
	*workload
	// Either a volume is held by another node, or a DaemonSet leaves a gap.
	claim *claim
	gap   *gap
	// stuck counts the pods, by replay. example is a bin where one is or could be
	// stuck, or -1, and holder the bin that has the volume then.
	stuck           map[int]int
	example, holder int
	// avoidable means that some pod could also have gone where it would start.
	avoidable bool
}

// sightings is the part of a replay that serves the watch.
type sightings struct {
	number int
	// attached counts the pods that use a volume, by bin.
	attached map[*volume]map[int]int
	// chosen is the volume that the first pod of a shared claim bound it to.
	chosen map[*claim]*volume
}

func (sc *scheduler) startWatch() {
	sc.Constraint = sc.newReplay
	known := map[[3]any]*hazard{}
	for i, s := range sc.shapes {
		var hazards []*hazard
		add := func(c *claim, g *gap, subject any) {
			key := [3]any{s.workload, subject, g == nil}
			if known[key] == nil {
				known[key] = &hazard{workload: s.workload, claim: c, gap: g, stuck: map[int]int{}, example: -1}
			}
			hazards = append(hazards, known[key])
		}
		for _, c := range s.claims {
			if v := c.volume; v != nil && v.exclusive() && (c.pods > 1 || len(sc.holdersOf(v)) > 0) || len(c.candidates) > 0 && c.pods > 1 {
				add(c, nil, c)
			}
		}
		for _, g := range sc.gapsFor(i) {
			add(nil, g, g.path)
		}
		var rooms []fit.Row
		if len(hazards) > 0 {
			sc.Shapes[i].Constrained = true // Or the bounds would spare the replays.
			_, rooms = fit.Survey(&sc.Problem, i)
		}
		sc.watch.hazards, sc.watch.rooms = append(sc.watch.hazards, hazards), append(sc.watch.rooms, rooms)
	}
}

func (sc *scheduler) newSightings() sightings {
	sc.watch.replays++
	return sightings{number: sc.watch.replays, attached: map[*volume]map[int]int{}, chosen: map[*claim]*volume{}}
}

// pinned keeps the later pods of a shared claim in reach of the volume it got.
func (r *replay) pinned(s *shape, bin int) string {
	for _, c := range s.claims {
		if v := r.chosen[c]; v != nil && !v.reaches(r.bins[bin], r.hopeful) {
			return outOfReach
		}
	}
	return ""
}

func (r *replay) attachments(v *volume) map[int]int {
	if r.attached[v] == nil {
		r.attached[v] = map[int]int{}
		for _, holder := range r.holdersOf(v) {
			r.attached[v][holder.bin]++
		}
	}
	return r.attached[v]
}

func (r *replay) detach(old *resident) {
	for _, v := range old.volumes {
		if r.attachments(v)[old.bin]--; r.attached[v][old.bin] == 0 {
			delete(r.attached[v], old.bin)
		}
	}
}

// strikes reports whether a pod would be stuck on the bin now, and who holds its volume.
func (r *replay) strikes(h *hazard, bin int) (holder int, stuck bool) {
	if h.gap != nil {
		return 0, h.gap.bare[bin]
	}
	v := cmp.Or(h.claim.volume, r.chosen[h.claim])
	if v == nil || !v.exclusive() || len(r.attachments(v)) == 0 || r.attached[v][bin] > 0 {
		return 0, false
	}
	holder = len(r.bins)
	for other := range r.attached[v] {
		holder = min(holder, other)
	}
	return holder, true
}

// Looking at every bin for every pod is costly, and the first replays tell enough.
const surveyedReplays = 2

func (r *replay) observe(shape, bin int) {
	for _, h := range r.watch.hazards[shape] {
		for other := 0; other < len(r.bins) && r.number <= surveyedReplays && (h.example < 0 || !h.avoidable); other++ {
			if r.watch.rooms[shape][other].Fits == 0 || r.Refusal(shape, other) != "" {
				continue
			}
			holder, stuck := r.strikes(h, other)
			if stuck && h.example < 0 {
				h.example, h.holder = other, holder
			}
			h.avoidable = h.avoidable || !stuck
		}
		if holder, stuck := r.strikes(h, bin); stuck {
			if h.stuck[r.number]++; len(h.stuck) == 1 {
				h.example, h.holder = bin, holder
			}
		} else if c := h.claim; c != nil {
			if c.volume == nil && r.chosen[c] == nil {
				r.chosen[c] = r.choiceFor(c, nil, r.bins[bin], map[*volume]bool{})[0]
			}
			r.attachments(cmp.Or(c.volume, r.chosen[c]))[bin]++
		}
	}
}

// stuckPods returns a finding for each hazard that struck or could have.
func (sc *scheduler) stuckPods(rollout bool) (findings []*model.Finding) {
	var seen []*hazard
	for _, h := range slices.Concat(sc.watch.hazards...) {
		if h.example < 0 || slices.Contains(seen, h) {
			continue
		}
		seen = append(seen, h)
		finding := &model.Finding{About: []*model.Instance{h.Instance}, Stage: model.AtBuild}
		finding.Severity, finding.Failing, finding.FailingMax = report.SeverityRisk, 1, 1
		verb := "may"
		if len(h.stuck) == sc.watch.replays {
			finding.Severity, finding.Failing, verb = report.SeverityFail, h.stuck[1], "will"
		}
		for _, pods := range h.stuck {
			finding.Failing, finding.FailingMax = min(finding.Failing, pods), max(finding.FailingMax, pods)
		}
		if h.gap != nil {
			sc.describeGap(h, verb, finding)
		} else {
			sc.describeConflict(h, verb, rollout, finding)
		}
		if h.avoidable && len(h.stuck) > 0 {
			finding.Basis, finding.OrdersTried, finding.OrdersFailed = report.Replayed, sc.watch.replays, len(h.stuck)
		}
		if finding.Severity == report.SeverityRisk {
			finding.Evidence = append(finding.Evidence, fmt.Sprintf("Nothing keeps the pod off %s: the scheduler's scores decide.", sc.Bins[h.example]))
		}
		findings = append(findings, finding)
	}
	return findings
}
