package kube

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/kube/scheduler"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var podUnschedulable = Rule{Kind: scheduler.PodUnschedulable, Run: eachTarget(checkPods), Doc: `
A pod must fit whole on one node that accepts it. Its requests count init
containers, sidecars, overhead and the defaults of a LimitRange. Taints,
selectors, required node and pod affinity, anti-affinity, topology spread, host
ports and the pod count rule nodes out. A rolling update must also find room
beside the old pods that it keeps.

The nodes are the cluster's, and those of the plan's EKS, GKE and AKS pools. A
shortage that an autoscaler, preemption, a Job's end or a node of unknown size
could cure is unchecked.`}

var displaced = rule.Limitation{
	Text:    "pods that lose their node to the plan may find no other",
	CuredBy: rule.Cure{Text: "add the new nodes in an apply of their own"},
}

func checkPods(pass *rule.Pass, t *target) {
	t.judgePlacing(pass, placingRule{})
	for _, trial := range t.schedule.Trials.Get(pass) {
		job := trial.Worst.TakesTurns
		if job != nil {
			text := fmt.Sprintf("only some pods of %s fit at once, which is enough unless they need each other", job.ID())
			pass.Unchecked(rule.Limitation{Text: text, CuredBy: rule.Cure{Text: "lower its parallelism"}}, job.Instance)
		}
		if trial.Worst.Displacing != nil {
			pass.Unchecked(displaced, trial.Worst.Displacing)
		}
	}
}
