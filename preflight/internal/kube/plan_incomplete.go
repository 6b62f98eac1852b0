package kube

import "github.com/tffit/tffit/preflight/internal/rule"

var planIncomplete = Rule{Kind: rule.PlanIncomplete, Run: eachTarget(checkNarrowing), Doc: `
Beside workloads, a taint, a HorizontalPodAutoscaler or a change to a node pool
that could not be worked out keeps the plan from passing too.`}

func checkNarrowing(pass *rule.Pass, t *target) {
	for _, gap := range t.Unseen.Narrowing {
		pass.Unchecked(rule.Limitation{Text: gap.Reason, CuredBy: rule.Cure{Text: gap.Cure}})
	}
}
