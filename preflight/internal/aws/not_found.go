package aws

import "github.com/tffit/tffit/preflight/internal/rule"

var notFound = Rule{Kind: rule.NotFound, Run: eachTarget(checkReferences), Doc: `
A volume, instance, image, snapshot, subnet, network interface, launch template
or zone that a new resource names must exist in its account and region. A
terminated instance does not count, nor does what the same plan destroys.`}

func checkReferences(pass *rule.Pass, t *target) {
	for user, missing := range t.references.Missing(pass) {
		refusal := missing.Refusal("The account")
		refusal.Fix = "Correct the reference, or check the provider's region and account."
		pass.Refuse(user, refusal)
	}
}
