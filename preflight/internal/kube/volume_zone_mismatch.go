package kube

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tffit/tffit/preflight/internal/kube/cluster"
	"github.com/tffit/tffit/preflight/internal/rule"
	"github.com/tffit/tffit/preflight/internal/words"
	"github.com/tffit/tffit/preflight/report"
)

var volumeZoneMismatch = Rule{Kind: rule.VolumeZoneMismatch, Run: eachTarget(checkZones), Doc: `
A pod can run only where its volumes are: by their node affinity, their zone
label, and the zone of the disk itself where that could be read. This is the
finding when a node would take the pod but for that. A class that provisions
zonal disks at once, without waiting for the pod, is a risk where the pod cannot
run in every zone.`}

func checkZones(pass *rule.Pass, t *target) {
	t.judgeMounts(pass, placingRule{
		fix: "Add a node that takes the pod where the volume is, or restore the volume from a snapshot where the nodes are.",
	})
	for _, claim := range t.Bindings(pass) {
		v := claim.Volume
		if v == nil {
			continue
		}
		for _, w := range claim.Users {
			// The scheduler went by the disk's zone only if that is known.
			v.Disk.Get(pass, w.Instance)
			if v.Provisioned && !claim.WaitsForPod() && cluster.IsZonalDisk(v.Driver) {
				checkEarlyZone(pass, t, claim, w)
			}
		}
	}
}

// checkEarlyZone is for a disk whose zone is chosen before its pod's is known.
func checkEarlyZone(pass *rule.Pass, t *target, claim *cluster.Claim, w *cluster.Workload) {
	nodes, _ := t.Nodes(rule.About(pass, w.Instance), false)
	accepted := map[string]bool{}
	for _, n := range nodes {
		if n.Zone() != "" && claim.Volume.Reaches(n, false) {
			accepted[n.Zone()] = accepted[n.Zone()] || n.Accepts(w.Pod, true)
		}
	}
	zones := slices.Sorted(maps.Keys(accepted))
	closed := slices.DeleteFunc(slices.Clone(zones), func(zone string) bool { return accepted[zone] })
	if len(closed) == 0 || len(closed) == len(zones) {
		return
	}
	pass.Refuse(w.Instance, rule.Refusal{
		Severity: report.SeverityRisk,
		Summary:  fmt.Sprintf("a disk for %s may be made in a zone where its pod cannot run", w.ID()),
		Evidence: fmt.Sprintf("The class %q makes the disk at once, in any of %s. No node in %s accepts the pod.",
			claim.Class.Name, words.List(zones), words.List(closed)),
		Error:    "node(s) had volume node affinity conflict",
		Fix:      "Use a class with volumeBindingMode: WaitForFirstConsumer.",
		Inherent: true,
	})
}
