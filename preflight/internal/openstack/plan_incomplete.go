package openstack

import (
	"github.com/tffit/tffit/preflight/internal/openstack/demand"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var planIncomplete = Rule{Kind: rule.PlanIncomplete, Run: checkState, Doc: `
From HCL, the servers and volumes of the state are compared with the cloud. A
real plan would create one again that is gone. If the state was not read, one
that has the name of a new one may be the same, and a real plan would differ.`}

func checkState(pass *rule.Pass, asked *demand.Demand) {
	for _, trusted := range asked.Trusted {
		listed, known := trusted.Listed.Get(pass, trusted.Instance)
		if known && !listed {
			pass.Unchecked(rule.Gone{Instance: trusted.Instance}, trusted.Instance)
		}
	}
	if len(asked.Namesakes) > 0 {
		pass.Unchecked(rule.StateUnread{}, asked.Namesakes...)
	}
}
