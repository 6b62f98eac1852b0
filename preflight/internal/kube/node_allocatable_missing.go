package kube

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/kube/scheduler"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

var nodeAllocatableMissing = Rule{Kind: scheduler.NodeAllocatableMissing, Run: eachTarget(checkAllocatable), Doc: `
A resource that is missing from a node's status.allocatable counts as zero. A
pod that requests any of it is refused there, however much is really free, and
the kubelet refuses a static pod alike. Where the pod fits another node, this is
only a note.`}

func checkAllocatable(pass *rule.Pass, t *target) {
	const fix = "Have the node report the resource, by its kubelet or a device plugin, or drop the request."
	t.judgePlacing(pass, placingRule{fix: fix})
	for _, trial := range t.schedule.Trials.Get(pass) {
		for _, blame := range trial.Surest().Refusing {
			pass.Refuse(blame.Instance, rule.Refusal{
				Severity: report.SeverityNote,
				Summary:  fmt.Sprintf("%s fits, but some nodes would refuse it, even as a static pod", blame.ID()),
				Evidence: blame.Evidence,
				Fix:      fix,
			})
		}
	}
}
