package kube

import "github.com/tffit/tffit/preflight/internal/rule"

var notModelled = Rule{Kind: rule.NotModelled, Run: checkUnseen, Doc: `
A helm_release is judged only if the plan holds its manifest, which takes the
provider's manifest experiment. Otherwise pipe "helm template" to "tffit check -".
A pod with a scheduler of its own, scheduling gates or resource claims is not
placed. Nor are those of an unknown kind that has a pod template, such as an Argo
Rollout. Objects of other kinds are passed over.`}

func checkUnseen(pass *rule.Pass, asked *demand) {
	asked.Unseen.Unread.File(pass)
	for _, t := range asked.targets {
		// Each rule that would judge a workload that is not known has that gap.
		for _, w := range t.Workloads.Get(rule.Aside) {
			if w.Unplaced != nil {
				pass.Unchecked(w.Unplaced, w.Instance)
			}
		}
	}
}
