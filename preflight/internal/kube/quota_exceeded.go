package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	resourcehelper "k8s.io/component-helpers/resource"

	"github.com/tffit/tffit/preflight/internal/model"
)

var quotaExceeded = model.Rule{Name: model.QuotaExceeded, Doc: `
A ResourceQuota admits a workload and then refuses its pods. Requests and limits
are counted with the defaults of the namespace's LimitRanges, along with pods,
claims, storage and the number of workloads. A rolling update must have room for
the old pods that it keeps. A pod is refused too if it leaves out a request or
limit that a quota counts, or if it is outside a LimitRange.

An excess that goes away once Jobs or other pods have ended is unchecked. So is a
count of other objects, such as Services, that may be exceeded.`}

func (t *target) checkQuotas() {
	var namespaces []string
	for _, o := range t.objects {
		namespace := o.typed.GetNamespace()
		if o.demands() && o.sound() && t.readable(model.QuotaExceeded, o.Instance, "resourcequotas/"+namespace) && !slices.Contains(namespaces, namespace) {
			namespaces = append(namespaces, namespace)
		}
	}
	for _, namespace := range namespaces {
		for _, quota := range eventual[*corev1.ResourceQuota](t, "ResourceQuota", namespace) {
			if t.sound(quota) {
				t.checkQuota(quota)
			}
		}
	}
}

// A charge is what one object does to a quota.
type charge struct {
	*object
	workload *workload
	// each is the use of one new pod, net the change at the end, and peak the
	// highest that a rollout cannot avoid.
	each, net, peak amounts
}

func (t *target) checkQuota(quota *corev1.ResourceQuota) {
	charges := t.chargesOn(quota)
	used, freed, ending := t.useOf(quota)
	if len(charges) > 0 && (len(t.removed) > 0 || t.owners[quota] != nil) && !t.readable(model.QuotaExceeded, charges[0].Instance, "pods") {
		return
	}
	hard := amountsOf(quota.Spec.Hard)
	for _, name := range slices.Sorted(maps.Keys(hard)) {
		// Controllers try again, so what is given up counts whenever it goes.
		limit := model.Limit{
			Rule: model.QuotaExceeded, Name: fmt.Sprintf("%s of the quota %s/%s", name, quota.Namespace, quota.Name),
			Unit: unitOf(name), Max: hard[name], Used: used[name] - freed[name], Error: "is forbidden: exceeded quota: " + quota.Name,
		}
		var takers []charge
		var wanted int64
		for _, c := range charges {
			if limit.Used += min(c.net[name], 0); c.net[name] > 0 {
				limit.Claims.Take(c.Instance, c.net[name])
				takers, wanted = append(takers, c), wanted+c.net[name]
			}
		}
		limit.Used = max(limit.Used, 0)
		if over := limit.Used + wanted - limit.Max; over > 0 && len(takers) > 0 {
			if !t.mayEase(limit, over, ending[name]+inTurns(takers, name)) {
				t.reportOver(limit, takers, name, over)
			}
			continue
		}
		for _, c := range charges {
			if extra := c.peak[name] - c.net[name]; extra > 0 && c.each[name] > 0 {
				t.checkSurge(c.workload, limit, limit.Used+wanted, extra, ending[name])
			}
		}
		t.checkCount(limit, quota.Namespace, name, limit.Max-limit.Used-wanted)
	}
}

// inTurns returns how much less the takers need if each Job runs by itself
// before the rest, and each CronJob by itself after.
func inTurns(takers []charge, name string) int64 {
	var all, lasting, job, cronJob int64
	for _, c := range takers {
		switch all += c.net[name]; {
		case c.each[name] > 0 && c.kind == "Job":
			job = max(job, c.net[name])
		case c.each[name] > 0 && c.kind == "CronJob":
			cronJob = max(cronJob, c.net[name])
		default:
			lasting += c.net[name]
		}
	}
	return all - max(job, lasting+cronJob)
}

// mayEase reports whether pods that end could make up for an excess, and then
// leaves the limit unchecked.
func (t *target) mayEase(limit model.Limit, over, ending int64) bool {
	if over > ending {
		return false
	}
	t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s is enough only once Jobs or other pods have ended", limit.Name),
		"raise it by "+model.Amount(over, limit.Unit), limit.Claims.Takers()...)
	return true
}

func (t *target) reportOver(limit model.Limit, takers []charge, name string, over int64) {
	if isYAML(takers[0].Instance) {
		limit.Summary = fmt.Sprintf("the objects go over %s by %s", limit.Name, model.Amount(over, limit.Unit))
	}
	finding, _ := t.check.Limit(limit)
	if finding == nil {
		return
	}
	var workloads []*workload
	for _, c := range takers {
		if c.workload != nil {
			workloads = append(workloads, c.workload)
		}
	}
	if each := takers[0].each[name]; len(takers) == 1 && each > 0 {
		finding.Failing = int(min((over+each-1)/each, int64(max(takers[0].workload.replicas, 1))))
		finding.FailingMax = finding.Failing
		finding.Evidence = append(finding.Evidence, fmt.Sprintf("Each pod of %s counts %s, defaults included. The workload is admitted, and then short of %s.",
			takers[0].id(), model.Amount(each, unitOf(name)), model.Count(finding.Failing, "pod")))
	}
	finding.MoreRemedies = func() []model.Remedy { return t.fewerReplicas(workloads) }
}

func (t *target) checkSurge(w *workload, limit model.Limit, end, extra, ending int64) {
	limit.Used, limit.Claims = end, nil
	limit.Claims.Take(w.Instance, extra)
	if over := end + extra - limit.Max; over <= 0 || t.mayEase(limit, over, ending) {
		return
	}
	limit.Summary = fmt.Sprintf("the rolling update of %s goes over %s", w.id(), limit.Name)
	if finding, _ := t.check.Limit(limit); finding != nil {
		finding.Cause, finding.Remedies = model.Mistake, w.gentlerRollouts()
		finding.Evidence = append(finding.Evidence, "The old pods stay until a new one is ready, and the quota refuses the new one.")
	}
}

func (t *target) chargesOn(quota *corev1.ResourceQuota) (charges []charge) {
	scoped := len(quota.Spec.Scopes) > 0 || quota.Spec.ScopeSelector != nil
	for _, w := range t.workloads {
		if w.pod.Namespace != quota.Namespace {
			continue
		}
		c := charge{object: w.object, workload: w, each: amounts{}, net: amounts{}, peak: amounts{}}
		if w.existing == nil && !scoped && w.kind != "CronJob" {
			c.net.add(objectUse(w.kind), 1)
		}
		if t.chargePods(&c, quota); len(c.net) > 0 {
			charges = append(charges, c)
		}
	}
	for _, cl := range t.claims {
		if cl.Namespace == quota.Namespace && cl.growth != nil && !scoped {
			charges = append(charges, charge{object: cl.by, workload: cl.madeFor, net: cl.growth})
		}
	}
	return charges
}

func (t *target) chargePods(c *charge, quota *corev1.ResourceQuota) {
	w, replicas := c.workload, int64(c.workload.replicas)
	switch w.kind {
	case "DaemonSet":
		replicas = int64(len(slices.DeleteFunc(t.nodes(false), func(n *node) bool { return n.spare || n.refusal(w.pod, false) != "" })))
	case "Job", "CronJob":
		replicas = min(replicas, 1) // The others can wait their turn.
	}
	if inScope(quota, w.pod) {
		c.each = podUse(w.pod)
	}
	old, olds := amounts{}, int64(len(w.pods))
	if w.existing != nil && !t.readable(model.QuotaExceeded, w.Instance, "pods") {
		return
	}
	if olds > 0 && inScope(quota, w.pods[0]) {
		old = podUse(w.pods[0])
	}
	made := replicas
	if !w.rolls {
		made, olds = max(replicas-olds, 0), max(olds-replicas, 0)
	}
	if made > 0 && len(c.each) > 0 && !t.statesAll(w, quota) {
		return
	}
	c.net.add(c.each, made)
	c.net.add(old, -olds)
	if kept := int64(w.keptInRollout()); kept > 0 {
		for name, each := range c.each {
			// The first new pod stands beside all that are kept, and the last old one beside as many new.
			c.peak[name] = max(min(kept, olds)*old[name]+each, old[name]+kept*each) - olds*old[name]
		}
	}
}

// statesAll reports whether each container has the requests and limits that the
// quota counts, and else refuses the workload.
func (t *target) statesAll(w *workload, quota *corev1.ResourceQuota) bool {
	if resourcehelper.IsPodLevelResourcesSet(w.pod) {
		return true
	}
	for _, name := range slices.Sorted(maps.Keys(quota.Spec.Hard)) {
		plain, isLimit := strings.CutPrefix(strings.TrimPrefix(string(name), "requests."), "limits.")
		for _, container := range containersOf(w.pod) {
			stated := container.Resources.Requests
			if isLimit {
				stated = container.Resources.Limits
			}
			if _, has := stated[corev1.ResourceName(plain)]; has || plain != "cpu" && plain != "memory" {
				continue
			}
			if t.readable(model.QuotaExceeded, w.Instance, "limitranges/"+quota.Namespace) && t.limitsKnown(quota.Namespace) {
				t.check.Refuse(w.Instance, model.Refusal{
					Rule: model.QuotaExceeded, Summary: fmt.Sprintf("the quota %s/%s refuses the pods of %s", quota.Namespace, quota.Name, w.id()),
					Evidence: fmt.Sprintf("The quota counts %s, and container %s states none.", name, container.Name),
					Error:    fmt.Sprintf("failed quota: %s: must specify %s", quota.Name, name),
					Fix:      "Set it on every container, or give the namespace a LimitRange with a default.",
				})
			}
			return false
		}
	}
	return true
}
