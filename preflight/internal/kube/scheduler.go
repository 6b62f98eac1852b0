package kube

import (
	"fmt"
	"slices"

	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/utils/ptr"

	"github.com/tffit/tffit/preflight/internal/model/fit"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
)

// A scheduler puts a cluster's nodes and pods in the terms of the fit engine.
//
// Its order is not the apply's. A Pending pod is tried again whenever room is
// made, so what the plan removes is gone from the start, and only a rolling
// update holds old pods until new ones run.
type scheduler struct {
	model.Placing
	*target
	// hopeful settles each doubt in the plan's favour. doubts lists those met.
	hopeful bool
	doubts  []string

	bins  []*node
	binOf map[string]int
	// residents are, by bin, the pods that are there before any is placed.
	residents [][]*resident
	holders   map[*volume][]*resident
	drivers   map[string]*storagev1.CSINode
	daemons   []*daemon
	stocks    map[stockKey]int
	shapes    []*shape
	// released has the pod of each release.
	released []*resident
	// tallies count pods by domain for the rules of affinity and spread.
	tallies  []*tally
	rules    map[*workload]*neighbourRules
	ownTerms map[*workload][]term
	watch    watch
	// early holds the Jobs that are taken to end before the other pods need their room.
	early map[*workload]bool
}

// A shape is the pods of one workload that the scheduler cannot tell apart.
type shape struct {
	*workload
	claims []*claim
	// blame has, by rule, why a node that has room does not take the pod.
	blame map[string]string
}

// A demand is the pods that a workload needs placed.
type demand struct {
	*workload
	// replicas are their numbers. A DaemonSet has those of the bins instead.
	replicas []int
}

func (t *target) newScheduler(hopeful bool) *scheduler {
	sc := &scheduler{
		target: t, hopeful: hopeful, bins: t.nodes(hopeful), binOf: map[string]int{},
		early: map[*workload]bool{}, stocks: map[stockKey]int{}, rules: map[*workload]*neighbourRules{}, ownTerms: map[*workload][]term{},
		Placing: model.Placing{
			Rule: model.PodUnschedulable, Thing: "pod", Place: "node", Stage: model.AtScheduling, Units: map[string]string{},
			Problem: fit.Problem{Graph: &order.Graph{}, Parallelism: 1},
		},
	}
	for bin, n := range sc.bins {
		sc.Bins, sc.binOf[n.Name] = append(sc.Bins, n.Name), bin
	}
	pools, _ := t.pools()
	for _, p := range pools {
		sc.doubt(p.doubts()...)
	}
	sc.doubt(t.autoscaler().why)
	sc.daemons = t.daemonSets()
	return sc
}

func (sc *scheduler) doubt(reasons ...string) {
	for _, reason := range reasons {
		if reason != "" && !slices.Contains(sc.doubts, reason) {
			sc.doubts = append(sc.doubts, reason)
		}
	}
}

// addDemands adds a step for each pod, and makes a workload wait for those that
// the apply or its affinity puts before it.
func (sc *scheduler) addDemands(demands []demand) {
	sc.findEarlyJobs(demands)
	starts, ends := make([]order.Step, len(demands)), make([]order.Step, len(demands))
	for i, d := range demands {
		starts[i], ends[i] = sc.Graph.Add(-1), sc.Graph.Add(-1)
		for _, replica := range d.replicas {
			step := sc.addPod(d, replica, i)
			sc.Graph.Require(starts[i], step)
			sc.Graph.Require(step, ends[i])
		}
	}
	for i, d := range demands {
		earlier, terms := sc.check.Graph.Ancestors(d.Take), sc.compile(d.pod, affinityTerms(d.pod))
		for j, other := range demands {
			follows := len(terms) > 0 && matchesAll(terms, other.pod)
			// The scheduler's queue puts a higher priority first, and preempts for it.
			yields := ptr.Deref(other.pod.Spec.Priority, 0) > ptr.Deref(d.pod.Spec.Priority, 0)
			if i != j && other.kind != "CronJob" && (follows || earlier[other.Take] || yields || d.kind == "CronJob") {
				sc.Graph.Require(ends[j], starts[i])
			}
		}
	}
}

func (sc *scheduler) findEarlyJobs(demands []demand) {
	for _, d := range demands {
		if d.kind != "Job" {
			continue
		}
		earlier := sc.check.Graph.Ancestors(d.Take)
		if slices.ContainsFunc(demands, func(other demand) bool {
			return other.workload != d.workload && other.kind != "DaemonSet" && (!earlier[other.Take] || other.Instance == d.Instance || other.ends())
		}) {
			sc.doubt("a Job gives its room back when it ends")
			sc.early[d.workload] = sc.hopeful
		}
	}
}

func (sc *scheduler) addPod(d demand, replica, family int) order.Step {
	claims := d.mountsOf(replica)
	if d.kind == "DaemonSet" {
		claims = d.mountsOf(0)
	}
	at := slices.IndexFunc(sc.shapes, func(s *shape) bool {
		return s.workload == d.workload && slices.EqualFunc(s.claims, claims, alike)
	})
	if at < 0 {
		s := &shape{workload: d.workload, claims: claims, blame: map[string]string{}}
		sc.shapes = append(sc.shapes, s)
		at = sc.AddShape(s.label(), fit.Shape{Offers: sc.offers(s, d)})
	}
	step := sc.Graph.Add(family)
	sc.Items, sc.Owners = append(sc.Items, fit.Item{Step: step, Shape: at}), append(sc.Owners, d.Instance)
	return step
}

// alike reports whether two replicas' claims ask the same of a node.
func alike(a, b *claim) bool {
	if a == b || a.pods > 1 || b.pods > 1 {
		return a == b
	}
	if a.volume != nil && b.volume != nil {
		return a.volume.provisioned && b.volume.provisioned && a.class == b.class
	}
	return a.volume == b.volume && slices.Equal(a.candidates, b.candidates)
}

func (s *shape) label() string {
	requests, asked := requestsOf(s.pod), []string{}
	for _, name := range inOrder(requests) {
		asked = append(asked, fmt.Sprintf("%s %s", model.Amount(requests[name], unitOf(name)), name))
	}
	if len(asked) == 0 {
		return s.id().String()
	}
	return fmt.Sprintf("%s (%s)", s.id(), model.List(asked))
}

// judge returns the finding, if any, without reporting it.
func (sc *scheduler) judge() (*model.Finding, fit.Result) {
	sc.Graph.Seal()
	sc.addNeighbourRules()
	sc.startWatch()
	sc.Weighers = sc.weighers()
	// The explanation names the rule, so it is wanted even where the check is brief.
	own := model.Check{Apply: &model.Apply{Graph: sc.Graph}, Hasty: sc.check.Hasty}
	return own.Place(&sc.Placing)
}
