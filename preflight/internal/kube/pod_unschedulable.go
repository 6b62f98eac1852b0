package kube

import (
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var podUnschedulable = model.Rule{Name: model.PodUnschedulable, Doc: `
A pod must fit whole on one node that accepts it. Its requests count init
containers, sidecars, overhead and the defaults of a LimitRange. Taints,
selectors, required node and pod affinity, anti-affinity, topology spread, host
ports and the pod count rule nodes out. A rolling update must also find room
beside the old pods that it keeps.

The nodes are the cluster's, and those of the plan's EKS, GKE and AKS pools. A
shortage that an autoscaler, preemption, a Job's end or a node of unknown size
could cure is unchecked.`}

var nodeAllocatableMissing = model.Rule{Name: model.NodeAllocatableMissing, Doc: `
A resource that is missing from a node's status.allocatable counts as zero. A
pod that requests any of it is refused there, however much is really free, and
the kubelet refuses a static pod alike. Where the pod fits another node, this is
only a note.`}

func (t *target) checkPods() {
	t.known = map[*corev1.Pod]*resident{}
	var now, later []*workload
	for _, w := range t.workloads {
		switch {
		case w.unplaced || !t.canPlace(w):
			w.unplaced = true
			t.leaveOpen(w.object, w.pods)
		case w.kind == "CronJob":
			later = append(later, w)
		default:
			now = append(now, w)
		}
	}
	failing := t.place(false, func(sc *scheduler) { sc.addEndState(now) })
	for _, w := range now {
		if w.keptInRollout() > 0 && !failing[w] {
			t.place(true, func(sc *scheduler) { sc.addRollout(w, now) })
		}
	}
	// Each CronJob runs at a time of its own, beside the pods that last.
	lasting := slices.DeleteFunc(slices.Clone(now), func(w *workload) bool { return w.ends() || failing[w] })
	for _, w := range later {
		t.place(false, func(sc *scheduler) { sc.addEndState(append(slices.Clip(lasting), w)) })
	}
}

func (t *target) canPlace(w *workload) bool {
	if len(w.mounts) > 0 {
		t.readable(model.AttachmentLimit, w.Instance, "csinodes", "csidrivers")
	}
	if len(hostMountsOf(w.pod)) > 0 {
		t.readable(model.DaemonSetGap, w.Instance, "daemonsets")
	}
	lists := []string{"nodes", "pods"}
	if picksNamespaces(w.pod) || !t.has("namespaces") && slices.ContainsFunc(live[*corev1.Pod](t, "pods"), picksNamespaces) {
		lists = append(lists, "namespaces")
	}
	if pools, _ := t.pools(); len(pools) > 0 {
		// Without their pods the new nodes have too much room, so a shortage still stands.
		t.readable(model.PodUnschedulable, w.Instance, "daemonsets")
	}
	return t.readable(model.PodUnschedulable, w.Instance, lists...)
}

// place judges with each doubt against the plan, and, if that finds something,
// again with each in its favour: only then is it no guess. It returns the
// workloads that it reported.
func (t *target) place(rollout bool, fill func(*scheduler)) (failing map[*workload]bool) {
	run := func(hopeful bool) (sc *scheduler, short *model.Finding, stuck []*model.Finding) {
		sc = t.newScheduler(hopeful)
		if fill(sc); len(sc.Items) == 0 {
			return sc, nil, nil
		}
		short, result := sc.judge()
		if short != nil {
			short = sc.explain(short, result, rollout)
		}
		return sc, short, sc.stuckPods(rollout)
	}
	failing = map[*workload]bool{}
	sc, short, stuck := run(false)
	if short != nil && len(sc.doubts) > 0 {
		doubted, reasons := short, strings.Join(sc.doubts, ", and ")
		if sc, short, stuck = run(true); short == nil {
			t.check.Unchecked(doubted.Rule, "pods may find no node, but "+reasons,
				"make room for certain, or accept that with --allow-unchecked "+doubted.Rule, doubted.About...)
		}
	} else if len(stuck) > 0 && len(sc.doubts) > 0 {
		_, _, hopefully := run(true)
		stuck = sc.stillStuck(stuck, hopefully)
	}
	if short != nil {
		stuck = append(stuck, short)
		if !t.Autoscaler.OK() && t.planned == nil && t.autoscaler().why == "" {
			t.check.Assume("no autoscaler adds nodes to " + t.Name + "; none was seen among its pods and nodes")
		}
	} else {
		sc.noteMissing()
	}
	for _, finding := range stuck {
		t.check.Report(finding)
	}
	for _, h := range slices.Concat(sc.watch.hazards...) {
		failing[h.workload] = failing[h.workload] || h.example >= 0
	}
	for _, s := range sc.shapes {
		failing[s.workload] = failing[s.workload] || short != nil && slices.Contains(short.About, s.Instance)
	}
	return failing
}

// stillStuck returns the findings that stand with each doubt in the plan's favour.
func (sc *scheduler) stillStuck(stuck, hopefully []*model.Finding) (standing []*model.Finding) {
	for _, f := range stuck {
		at := slices.IndexFunc(hopefully, func(other *model.Finding) bool { return other.Rule == f.Rule && other.About[0] == f.About[0] })
		if at < 0 {
			sc.check.Unchecked(f.Rule, f.Summary+", but "+strings.Join(sc.doubts, ", and "), "check again once that is settled", f.About...)
			continue
		}
		standing, hopefully = append(standing, hopefully[at]), slices.Delete(hopefully, at, at+1)
	}
	return standing
}

// explain completes the engine's finding, or returns nil where it is none.
func (sc *scheduler) explain(finding *model.Finding, result fit.Result, rollout bool) *model.Finding {
	shortage := result.Shortages[0]
	s := sc.shapes[shortage.Shape]
	if sc.onlyTakeTurns(result) {
		sc.check.Unchecked(model.PodUnschedulable, fmt.Sprintf("only some pods of %s fit at once, which is enough unless they need each other", s.id()),
			"lower its parallelism", s.Instance)
		return nil
	}
	finding.Error = fmt.Sprintf("0/%d nodes are available (FailedScheduling)", len(sc.bins))
	if s.pod.Spec.NodeName != "" {
		finding.Error = "the kubelet rejects the pod"
	}
	met := func(start string) bool {
		return slices.ContainsFunc(shortage.Reasons, func(t fit.Tally) bool { return strings.HasPrefix(t.Class, start) })
	}
	for _, rule := range []string{model.VolumeZoneMismatch, model.ClaimUnbound, model.NodeAllocatableMissing} {
		if why := s.blame[rule]; why != "" {
			finding.Rule, finding.Evidence = rule, append([]string{why}, finding.Evidence...)
			break
		}
	}
	// These needs come last, so a node that lacks one has room otherwise.
	switch {
	case met(slotsOf):
		finding.Rule = model.AttachmentLimit
	case met(freeVolume):
		finding.Rule = model.ClaimUnbound
	case met(onlyOnePod):
		finding.Rule = model.MultiAttachConflict
	}
	finding.Fix = fixes[finding.Rule]
	// The scheduler tries again, so the order of the apply cures nothing.
	finding.Tiers, finding.Cause = nil, model.Shortage
	if rollout {
		finding.Summary = fmt.Sprintf("the rolling update of %s finds no node for a new pod", s.id())
		finding.Evidence = slices.DeleteFunc(finding.Evidence, func(line string) bool {
			return !strings.HasPrefix(line, "The first to fail") && line != s.blame[finding.Rule]
		})
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("The update keeps %s running, and ends an old one only once a new one is ready.",
			model.Count(s.keptInRollout(), "pod")))
		finding.Cause, finding.Remedies = model.Mistake, s.gentlerRollouts()
		return finding
	}
	finding.MoreRemedies = func() []model.Remedy {
		var workloads []*workload
		for _, short := range result.Shortages {
			workloads = append(workloads, sc.shapes[short.Shape].workload)
		}
		return append(sc.tolerations(s.workload), sc.fewerReplicas(workloads)...)
	}
	return finding
}

var fixes = map[string]string{
	model.VolumeZoneMismatch:     "Add a node that takes the pod where the volume is, or restore the volume from a snapshot where the nodes are.",
	model.ClaimUnbound:           "Add a volume in reach of a node that takes the pod.",
	model.NodeAllocatableMissing: "Have the node report the resource, by its kubelet or a device plugin, or drop the request.",
	model.AttachmentLimit:        "Add a node, or move pods with volumes off the full ones.",
	model.MultiAttachConflict:    "Give each pod a claim of its own.",
}

// onlyTakeTurns reports whether all that is short is a Job that has room for some of its pods.
func (sc *scheduler) onlyTakeTurns(result fit.Result) bool {
	s := sc.shapes[result.Shortages[0].Shape]
	return len(result.Shortages) == 1 && s.ends() && result.FailingMax < s.replicas
}

// noteMissing tells of the nodes that a pod cannot use, though it fits others.
func (sc *scheduler) noteMissing() {
	for _, s := range sc.shapes {
		if why := s.blame[model.NodeAllocatableMissing]; why != "" {
			sc.check.Refuse(s.Instance, model.Refusal{
				Rule: model.NodeAllocatableMissing, Severity: report.SeverityNote, Evidence: why, Fix: fixes[model.NodeAllocatableMissing],
				Summary: fmt.Sprintf("%s fits, but some nodes would refuse it, even as a static pod", s.id()),
			})
		}
	}
}
