package gce

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/report"
)

var volumeNotAvailable = Rule{Kind: rule.VolumeNotAvailable, Run: checkDiskStates, Doc: `
A disk can be attached only when it is READY. One that is CREATING or RESTORING
may be by then, which is a risk.

The rule also finds a disk that an instance outside this configuration holds, in
a mode that leaves no room, and one that is attached to this instance already.`}

func checkDiskStates(pass *rule.Pass, asked *demand) {
	asked.eachNamedDisk(pass, func(a *attachment, attached *disk) {
		checkStatus(pass, a, attached)
		switch {
		case !asked.isThereAlready(a, attached):
		case a.StateInDoubt():
			pass.Unchecked(rule.Undecided{Question: attached.String() + " is free to attach", Doubt: rule.StateUnread{}}, a.Instance)
		default:
			pass.Refuse(a.Instance, rule.Refusal{
				Summary:  "a disk is already attached to this instance",
				Evidence: fmt.Sprintf("%s is attached to %s.", attached.link, a.to.link),
				Error:    inUseError,
				Fix:      "Import the attachment instead of creating it.",
			})
		}
	})
	for _, s := range asked.sharings(pass) {
		if len(s.present) > 0 {
			s.judge(pass)
		}
	}
}

func checkStatus(pass *rule.Pass, a *attachment, attached *disk) {
	refusal := rule.Refusal{
		Summary:  "a disk is " + attached.status + ", not READY",
		Evidence: fmt.Sprintf("%s in %s is %s.", attached.link, attached.location, attached.status),
		Fix:      "Attach another disk, or restore this one from a snapshot.",
	}
	switch attached.status {
	case "READY":
	case "FAILED", "DELETING", "UNAVAILABLE":
		pass.Refuse(a.Instance, refusal)
	case "CREATING", "RESTORING":
		refusal.Severity = report.SeverityRisk
		refusal.Fix = "Wait until it is READY."
		pass.Refuse(a.Instance, refusal)
	default:
		pass.Unchecked(unknownStatus(attached), a.Instance)
	}
}
