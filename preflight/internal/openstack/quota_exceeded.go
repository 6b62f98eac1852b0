package openstack

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

var quotaExceeded = model.Rule{Name: model.QuotaExceeded, Doc: `
The quotas of Nova, Cinder and Neutron are checked at the end of the apply and
at its peak. Ending over one is a fail, although simultaneous requests sometimes
slip past. A peak that only some orders reach is a risk.

Use that the plan does not spell out counts too: block_device volumes, the ports
that Nova makes, a security group's two default rules, the members of a server
group, the limits for each volume type, and Keystone's unified limits. Servers
in ERROR and shelved ones hold quota until they are destroyed.`}

// A ledger gathers the claims on one service's quotas, by their names there.
type ledger map[string]model.Claims

func (l ledger) add(name string, claim func(*model.Claims)) {
	claims := l[name]
	if claim(&claims); len(claims) > 0 {
		l[name] = claims
	}
}

func (l ledger) takers() (takers []*model.Instance) {
	for _, name := range sortedKeys(l) {
		takers = append(takers, l[name].Takers()...)
	}
	return takers
}

// A service is one source of quotas.
type service struct {
	name   string
	quotas cloud.Section[map[string]cloud.Quota]
	// setBy has the resource types that change them.
	setBy []string
	// always has the quotas that every cloud reports.
	always []string
}

func (t *target) checkQuotas() {
	t.checkComputeQuotas()
	t.checkStorageQuotas()
	t.checkNetworkQuotas()
}

// quotasOf returns a service's quotas as the plan leaves them, without those
// that could not be told. It returns nil if none could.
func (t *target) quotasOf(s service, claims ledger) map[string]cloud.Quota {
	takers := claims.takers()
	if len(takers) == 0 || !t.readable(s.quotas, model.QuotaExceeded, s.name+"'s quotas", takers...) {
		return nil
	}
	quotas, pending := t.planned.quotas(s.quotas.Data, t.ProjectID, s.setBy...)
	for _, name := range sortedKeys(claims) {
		if _, listed := quotas[name]; pending[name] {
			delete(quotas, name)
			t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("the plan sets the %s quota to a value that is not known yet", name),
				"apply the quota first with -target, then check again", claims[name].Takers()...)
		} else if !listed && slices.Contains(s.always, name) {
			t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("%s did not report the %s quota", s.name, name),
				"ask the cloud's operator", claims[name].Takers()...)
		}
	}
	return quotas
}

func (t *target) judgeQuotas(s service, quotas map[string]cloud.Quota, claims ledger) {
	for _, name := range sortedKeys(claims) {
		if quota, listed := quotas[name]; listed {
			t.judgeQuota(s, name, fmt.Sprintf("the %s quota", name), quota, claims[name])
		}
	}
}

func (t *target) judgeQuota(s service, name, title string, quota cloud.Quota, claims model.Claims) {
	finding, peak := t.check.Limit(model.Limit{
		Rule: model.QuotaExceeded, Name: title, Unit: quotaUnit(name), Max: quota.Limit, Used: quota.Used, Claims: claims,
		Error: fmt.Sprintf("Quota exceeded for %s (%s)", name, s.name),
	})
	if finding != nil {
		t.exceed(finding, excess{s.name, name, quota.Limit, peak})
	}
}

func (t *target) exceed(finding *model.Finding, e excess) {
	if t.excesses = append(t.excesses, e); len(t.excesses) == 1 {
		finding.MoreRemedies = t.quotaRemedies
	}
}

func quotaUnit(name string) string {
	switch {
	case name == "ram" || name == "class:"+memory:
		return "MiB"
	case name == "class:"+disk || strings.HasPrefix(name, "gigabytes"):
		return "GiB"
	}
	return ""
}
