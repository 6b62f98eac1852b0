package gce

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var volumeNotAvailable = model.Rule{Name: model.VolumeNotAvailable, Doc: `
A disk can be attached only when it is READY. One that is CREATING or RESTORING
may be by then, which is a risk.

The rule also finds a disk that an instance outside this configuration holds, in
a mode that leaves no room, and one that is attached to this instance already.`}

const inUseError = "RESOURCE_IN_USE_BY_ANOTHER_RESOURCE"

// ready reports whether a disk's state lets it be attached to this machine.
func (e *estate) ready(a *attachment, d *disk) bool {
	if !slices.Contains([]string{"READY", "CREATING", "RESTORING", "FAILED", "DELETING", "UNAVAILABLE"}, d.Status) {
		e.check.Unchecked(model.VolumeNotAvailable, fmt.Sprintf("%s has the status %q, which tffit does not know", d.link, d.Status),
			"wait until it is READY", a.Instance)
	} else if d.Status != "READY" {
		refusal := model.Refusal{
			Rule: model.VolumeNotAvailable, Summary: "a disk is " + d.Status + ", not READY",
			Evidence: fmt.Sprintf("%s in %s is %s.", d.link, d.location, d.Status), Fix: "Attach another disk, or restore this one from a snapshot.",
		}
		passing := d.Status == "CREATING" || d.Status == "RESTORING"
		if passing {
			refusal.Severity, refusal.Fix = report.SeverityRisk, "Wait until it is READY."
		}
		if e.check.Refuse(a.Instance, refusal); !passing {
			return false
		}
	}
	for _, user := range d.Users {
		if user.Instance != a.to.path() || e.holdOf(pair{d.link, a.to}).leaves != nil {
			continue
		}
		if a.StateInDoubt() {
			e.check.Unchecked(model.VolumeNotAvailable, d.String()+" is in use, but maybe by this configuration's own attachment",
				model.StateCure, a.Instance)
		} else {
			e.check.Refuse(a.Instance, model.Refusal{
				Rule: model.VolumeNotAvailable, Summary: "a disk is already attached to this instance", Error: inUseError,
				Evidence: fmt.Sprintf("%s is attached to %s.", d.link, a.to), Fix: "Import the attachment instead of creating it.",
			})
		}
		return false
	}
	return true
}
