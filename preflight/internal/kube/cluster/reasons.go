package cluster

import (
	"github.com/tffit/tffit/preflight/internal/kube/nodepool"
	"github.com/tffit/tffit/preflight/internal/rule"
)

var (
	notInSnapshot = rule.Limitation{Text: "the snapshot does not hold the Kubernetes cluster", CuredBy: rule.Retake}

	applyFirst = rule.Cure{Text: "apply that first, then check again"}
	checkLater = rule.Cure{Text: "check again once that is in place"}
	acceptIt   = rule.ByHand
)

// Doubt is the reason for something that may leave pods more room than is certain.
func Doubt(format string, arguments ...any) rule.Reason {
	return nodepool.MakeRoom.Because(format, arguments...)
}

func unreachable(why string) rule.Reason {
	const cure = "give the HCL with --config-dir, or give the provider a known host and have a kubeconfig context " +
		"for that server, or check the objects as YAML"
	return rule.Cure{Text: cure}.Because("the cluster was not read, because %s", why)
}

func damaged(what string) rule.Reason {
	return rule.Retake.Because("%s could not be read: the snapshot is damaged", what)
}
