package gce

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/internal/order"
	"github.com/tffit/tffit/preflight/report"
)

var quotaExceeded = model.Rule{Name: model.QuotaExceeded, Doc: `
The plan's instances, groups and disks, boot disks included, are added to the
region's use of CPUs by series, disk space by type, instances and external
addresses, and to the project's CPUS_ALL_REGIONS.

Where it is not confirmed that something counts, going over is a risk: newer
series, Spot instances, GPUs, local SSDs and a regional disk's second replica.
A quota that the Compute API does not list, such as N4's, is unchecked.`}

// An account is the plan's claims on one metric.
type account struct {
	// sure leaves out the takes that are not confirmed, and doubts such frees.
	sure, all model.Claims
	required  bool
	// groups has what one member of each growing group takes.
	groups ledger[*model.Instance, int64]
}

type accounts struct {
	ledger[metric, account]
	// untold has the machines that free something, but how much is not known.
	untold []*machine
}

// add records uses, times a factor that is negative for what goes.
func (a *accounts) add(instance *model.Instance, uses []use, factor int64) {
	step := instance.Take
	if factor < 0 {
		step = instance.Freeing()
	}
	for _, u := range uses {
		if u.amount == 0 {
			continue
		}
		account := a.at(u.metric)
		account.all.Add(instance, step, u.amount*factor, false)
		if !u.unconfirmed || factor < 0 {
			account.sure.Add(instance, step, u.amount*factor, u.unconfirmed)
		}
		if account.required = account.required || !u.optional; factor > 0 && instance.Is(groupTypes...) {
			*account.groups.at(instance) += u.amount
		}
	}
}

func (e *estate) accounts() *accounts {
	a := &accounts{}
	for _, instance := range e.instances {
		if !instance.Is(diskTypes...) {
			continue
		}
		if takes(instance) {
			a.add(instance, e.resourceUse(instance, instance.After), 1)
		}
		if destroys(instance) || instance.Changed("size") {
			e.check.Judge(instance)
			a.add(instance, e.resourceUse(instance, instance.Before), -1)
		}
	}
	for _, m := range e.machines {
		uses, told := e.machineUse(m), true
		if m.Action != plan.Update || m.Is(groupTypes...) {
			var disks []use
			disks, told = e.ownDiskUse(m)
			uses = append(uses, disks...)
		} else if !m.old {
			uses = append(uses, e.bootGrowth(m)...)
		}
		if !m.old {
			e.check.Assume("the zones have stock of what the plan asks for, which no API shows")
			a.add(m.Instance, uses, m.count)
			continue
		}
		e.check.Judge(m.Instance)
		if a.add(m.Instance, uses, -m.count); !told || m.kind == nil {
			a.untold = append(a.untold, m)
		}
	}
	return a
}

func (e *estate) checkQuotas() {
	a := e.accounts()
	_, unseen := unmodelled.Changing(e.check.Apply)
	var excesses []excess
	for _, m := range a.keys {
		account := a.at(m)
		takers := netTakers(account.all)
		if len(takers) == 0 {
			continue
		}
		limit, found := e.limitOf(m, account.required, takers)
		if !found {
			continue
		}
		maybe := model.MayFree(limit.Used, slices.Concat(e.untold, unseen)...)
		for _, old := range a.untold {
			if m.place == old.link.region() || m.place == old.link.global() {
				maybe = append(maybe, model.MayFree(limit.Used, old.Instance)...)
			}
		}
		limit.Claims = slices.Concat(account.sure, maybe)
		finding, peak := e.check.Limit(limit)
		if len(account.sure) < len(account.all) {
			// A proved finding stands, and the second judgement only tells how much room would do.
			judge := e.check
			if finding != nil {
				judge = &model.Check{Apply: e.check.Apply}
			}
			limit.Claims = slices.Concat(account.all, maybe)
			likely, likelyPeak := judge.Limit(limit)
			if peak = max(peak, likelyPeak); finding == nil && likely != nil {
				finding, likely.Severity = likely, report.SeverityRisk
				finding.Summary = strings.Replace(finding.Summary, "goes over", "may go over", 1)
				finding.Evidence = append(finding.Evidence, "It is not confirmed that all of this counts against "+m.name+".")
			}
		}
		if finding != nil {
			e.qualify(finding, m)
			excesses = append(excesses, excess{m, account, finding, limit.Max, peak})
		}
	}
	if len(excesses) > 0 {
		excesses[0].finding.MoreRemedies = func() []model.Remedy { return append(smallerGroups(excesses), raising(excesses)) }
	}
}

// qualify allows for what may cure an excess out of the plan's sight.
func (e *estate) qualify(finding *model.Finding, m metric) {
	if strings.Contains(m.name, "CPUS") {
		e.check.Assume("no unused reservation, whose CPUs are counted already, matches the new instances")
	}
	if slices.ContainsFunc(e.check.Instances, func(request *model.Instance) bool {
		service := request.After.Get("service")
		return request.Is("google_cloud_quotas_quota_preference", "google_service_usage_consumer_quota_override") && request.Take != order.None &&
			(service.Pending() || service.Text() == "compute.googleapis.com")
	}) {
		finding.Soften("The plan asks to change a quota of Compute Engine, but Google grants that in its own time.")
	}
}

// netTakers leaves out the updates that give back as much as they take.
func netTakers(claims model.Claims) []*model.Instance {
	net := map[order.Step]int64{}
	for _, claim := range claims {
		net[claim.Step] += claim.Amount
	}
	return slices.DeleteFunc(claims.Takers(), func(taker *model.Instance) bool { return net[taker.Take] <= 0 })
}

// limitOf returns a metric's limit, or records why there is none to judge by.
func (e *estate) limitOf(m metric, required bool, takers []*model.Instance) (model.Limit, bool) {
	where, permission := m.location, "compute.regions.get"
	if where == "" {
		where, permission = "project "+m.project, "compute.projects.get"
	}
	scope := lookUp(e, takers[0], m.path(), onScopes)
	if !e.check.Readable(scope, model.QuotaExceeded, "the quotas of "+where, permission, takers...) {
		return model.Limit{}, false
	}
	switch {
	case scope.Data == nil:
		e.check.Unchecked(model.QuotaExceeded, m.path()+" was not found", "check the name, or create the project first with -target", takers...)
		return model.Limit{}, false
	case len(scope.Data.Quotas) == 0:
		e.check.Unchecked(model.QuotaExceeded, "the Compute API withheld the quotas of "+where, "check again later", takers...)
		return model.Limit{}, false
	}
	quota, listed := scope.Data.Quotas[m.name]
	if !listed && required {
		e.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("the Compute API lists no quota for %s in %s", m.name, where),
			"look it up on the console's Quotas page, and accept it with --allow-unchecked "+model.QuotaExceeded, takers...)
	}
	limit := model.Limit{
		Rule: model.QuotaExceeded, Name: fmt.Sprintf("the %s quota of %s", m.name, where), Max: quota.Limit, Used: quota.Used,
		Error: fmt.Sprintf("Quota '%s' exceeded.", m.name),
	}
	if strings.HasSuffix(m.name, "_GB") {
		limit.Unit = "GB"
	}
	return limit, listed
}
