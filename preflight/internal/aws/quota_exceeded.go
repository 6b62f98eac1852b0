package aws

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/preflight/internal/model"
	"github.com/tffit/tffit/preflight/report"
)

var quotaExceeded = model.Rule{Name: model.QuotaExceeded, Doc: `
The On-Demand and Spot vCPU quotas of each instance family, and the storage and
IOPS quotas of each volume type, are checked at the end of the apply and at its
peak. Use is summed up from running instances, unused Capacity Reservations and
all volumes. Root volumes count, and so does the desired capacity of an Auto
Scaling group.

A plan that fits only if AWS grants its own aws_servicequotas_service_quota in
time is a risk.`}

// A quota is one limit of Service Quotas.
type quota struct {
	// key is as in cloud.AWS.Quotas, and title completes "the ... quota".
	key, title, unit, error string
	// scale is the number of units in one of those of Service Quotas.
	scale float64
	// mark is part of the quota's name there, which shows that the code is right.
	mark string
}

// A ledger gathers the claims on quotas.
type ledger map[quota]*model.Claims

func (l ledger) on(q quota) *model.Claims {
	if l[q] == nil {
		l[q] = &model.Claims{}
	}
	return l[q]
}

// wanted returns the quotas from which something is taken, in order.
func (l ledger) wanted() []quota {
	all := slices.SortedFunc(maps.Keys(l), func(a, b quota) int { return cmp.Compare(a.title, b.title) })
	return slices.DeleteFunc(all, func(q quota) bool { return len(l[q].Takers()) == 0 })
}

// An excess is a quota that the plan goes over, with the value that would do.
type excess struct {
	quota
	limit, needed float64
}

func (t *target) checkQuotas() {
	t.checkVCPUs()
	t.checkStorage()
}

// limitOf returns a quota's value, and reports false once it has said why not.
func (t *target) limitOf(q quota, takers []*model.Instance) (float64, bool) {
	section := ask(&t.query.Quotas, t.Quotas, q.key)
	if !t.check.Readable(section, model.QuotaExceeded, fmt.Sprintf("the %s quota of %s", q.title, t.Region),
		"servicequotas:GetServiceQuota and servicequotas:GetAWSDefaultServiceQuota", takers...) {
		return 0, false
	}
	if name := section.Data.Name; name != "" && !strings.Contains(strings.ToLower(name), strings.ToLower(q.mark)) {
		t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("the quota %s is named %q, so it is not the %s quota", q.key, name, q.title),
			"report this as a fault of tffit", takers...)
		return 0, false
	}
	return section.Data.Value, true
}

func (t *target) judgeQuota(q quota, value float64, used int64, claims model.Claims) {
	const largest = 1 << 53
	finding, peak := t.check.Limit(model.Limit{
		Rule: model.QuotaExceeded, Name: fmt.Sprintf("the %s quota", q.title), Unit: q.unit,
		Max: int64(min(value*q.scale, largest)), Used: used, Claims: slices.Concat(claims, t.unseenFrees(used)), Error: q.error,
	})
	if finding == nil {
		return
	}
	needed := math.Ceil(float64(peak) / q.scale)
	if t.requests(q, needed) {
		finding.Soften("The plan asks to raise it, but AWS grants that in its own time, and the provider does not wait.")
	}
	if t.excesses = append(t.excesses, excess{q, value, needed}); len(t.excesses) == 1 {
		finding.MoreRemedies = t.raising
	}
}

// requests reports whether the configuration may ask AWS for so much of a quota.
func (t *target) requests(q quota, needed float64) bool {
	service, code, _ := strings.Cut(q.key, "/")
	return slices.ContainsFunc(t.instances, func(instance *model.Instance) bool {
		mayBe := func(argument, want string) bool {
			return instance.After.Get(argument).Pending() || instance.After.Get(argument).Text() == want
		}
		value, known := instance.After.Get("value").Int()
		return instance.Is(quotaRequestType) && mayBe("service_code", service) && mayBe("quota_code", code) && (!known || float64(value) >= needed)
	})
}

// raising is offered once for all of a target's quotas, since curing one of two
// cures nothing.
func (t *target) raising() []model.Remedy {
	var changes, commands []string
	for _, e := range t.excesses {
		service, code, _ := strings.Cut(e.key, "/")
		change := fmt.Sprintf("the %s quota from %g to %.0f", e.title, e.limit, e.needed)
		if e.scale == gibPerTiB {
			change += " TiB"
		}
		command := fmt.Sprintf("aws service-quotas request-service-quota-increase --region %s --service-code %s --quota-code %s --desired-value %.0f",
			shell.Word(t.Region), service, code, e.needed)
		if t.Name != "default" {
			command += " --profile " + shell.Word(t.Name)
		}
		changes, commands = append(changes, change), append(commands, command)
	}
	suggestion := report.Suggestion{
		Kind: "raise-quota", Summary: "Ask AWS to raise " + strings.Join(changes, " and "),
		Command: strings.Join(commands, " && "), NeedsOperator: true,
	}
	if t.Account != "" {
		suggestion.Detail = []string{"Run it with credentials for account " + t.Account + "."}
	}
	return []model.Remedy{{Suggestion: suggestion, Alter: func(snapshot *cloud.Snapshot) *cloud.Snapshot {
		raised, altered := *t.AWS, *snapshot
		raised.Quotas, altered.AWS = maps.Clone(raised.Quotas), slices.Clone(altered.AWS)
		for _, e := range t.excesses {
			raised.Quotas[e.key] = cloud.Known(cloud.AWSQuota{Value: e.needed})
		}
		if at := slices.Index(altered.AWS, t.AWS); at >= 0 {
			altered.AWS[at] = &raised
		}
		return &altered
	}}}
}
