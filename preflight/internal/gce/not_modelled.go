package gce

import "github.com/tffit/tffit/preflight/internal/rule"

var notModelled = Rule{Kind: rule.NotModelled, Run: checkIndirect, Doc: `
GKE clusters and node pools, Dataproc, Dataflow, Composer, notebooks,
autoscalers, reservations and the like make instances or disks that the plan
does not list, so a plan that creates or changes one cannot pass. Nor can one
that starts a group's proactive rolling update, grows its pool of stopped
members, or puts an instance in a named reservation or on sole-tenant nodes.`}

func checkIndirect(pass *rule.Pass, asked *demand) {
	for _, indirect := range asked.indirect {
		pass.Unchecked(indirect, indirect.Instance)
	}
	for _, group := range asked.rollingOver {
		pass.Unchecked(rollsOver(group), group)
	}
}
