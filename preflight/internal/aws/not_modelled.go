package aws

import "github.com/tffit/tffit/preflight/internal/rule"

var notModelled = Rule{Kind: rule.NotModelled, Run: checkIndirect, Doc: `
EKS node groups, EMR, fleets, Batch, Beanstalk, CloudFormation and the like
launch instances through another service. So do Auto Scaling groups with mixed
instances, a launch configuration, a warm pool or an instance refresh. What they
take is not worked out, so a plan that creates or changes one cannot pass.`}

func checkIndirect(pass *rule.Pass, asked *demand) {
	for _, indirect := range asked.indirect {
		pass.Unchecked(indirect, indirect.Instance)
	}
}
