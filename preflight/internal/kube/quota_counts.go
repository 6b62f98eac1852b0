package kube

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
)

const replicaSetCount = "count/replicasets.apps"

// checkCount covers the objects that a quota counts and that are not listed, so
// that whether each is new cannot be told.
func (t *target) checkCount(limit model.Limit, namespace, name string, room int64) {
	var takers []*model.Instance
	var most int64
	for _, b := range t.bystanders {
		if count := b.countsAs(name); count > 0 && b.namespace == namespace {
			if b.gone {
				count = -count
			}
			takers, most = append(takers, b.Instance), most+count
		}
	}
	for _, w := range t.workloads {
		if w.pod.Namespace == namespace && (w.kind == "Deployment" && w.rolls && name == replicaSetCount ||
			w.kind == "CronJob" && w.previous == nil && (name == "count/cronjobs.batch" || name == "count/jobs.batch")) {
			takers, most = append(takers, w.Instance), most+1
		}
	}
	if most > max(room, 0) {
		t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s has room for %d more, and up to %d may be new", limit.Name, max(room, 0), most),
			"see with `kubectl diff` which are new, or raise the quota", takers...)
	}
}

// countsAs returns what the object adds to one of a quota's counts.
func (b *bystander) countsAs(name string) int64 {
	if b.kind == "service" && strings.HasPrefix(name, "services.") {
		kind := b.get("spec.type")
		switch balanced := kind.Text() == "LoadBalancer" || kind.Pending(); {
		case name == "services.loadbalancers" && balanced:
			return 1
		case name == "services.nodeports" && (balanced || kind.Text() == "NodePort"):
			return int64(len(b.get("spec.ports").Items()) + len(b.get("spec.port").Items()))
		}
		return 0
	}
	plural, _, _ := strings.Cut(strings.TrimPrefix(name, "count/"), ".")
	if slices.Contains([]string{b.kind + "s", b.kind + "es", strings.TrimSuffix(b.kind, "y") + "ies"}, plural) {
		return 1
	}
	return 0
}
