package openstack

import (
	"context"
	"encoding/json"
	"math"
	"net/url"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

// readQuotaSet serves Nova, Cinder and Neutron. A set that lacks one of the
// expected quotas, or its usage, is not the whole truth.
func readQuotaSet(ctx context.Context, s *service, c call, expected ...string) (map[string]cloud.Quota, error) {
	set, err := get[reply](ctx, s, c)
	if err != nil {
		return nil, err
	}
	quotas := map[string]cloud.Quota{}
	for name, member := range set {
		var q struct {
			Limit, Used *int64
			InUse       *int64 `json:"in_use"`
			Reserved    int64
		}
		if json.Unmarshal(member, &q) != nil || q.Limit == nil {
			continue
		}
		if q.Used == nil {
			q.Used = q.InUse
		}
		if q.Used != nil {
			// Nova's no-op driver reports -1 for both.
			quotas[name] = cloud.Quota{Limit: *q.Limit, Used: max(*q.Used, 0) + max(q.Reserved, 0)}
		}
	}
	for _, name := range expected {
		if _, ok := quotas[name]; !ok {
			return nil, source.Denied("%s did not show the use of the quota %q", s.name, name)
		}
	}
	return quotas, nil
}

func (p *pass) readComputeQuotas(ctx context.Context) (map[string]cloud.Quota, error) {
	names := []string{"instances", "cores", "ram", "key_pairs", "server_groups", "server_group_members"}
	c := call{path: "os-quota-sets/" + url.PathEscape(p.target.ProjectID) + "/detail", key: "quota_set"}
	ofUser := start(func() (map[string]cloud.Quota, error) {
		return readQuotaSet(ctx, p.own.nova, c.with("user_id", p.target.UserID), names...)
	})
	project, err := readQuotaSet(ctx, p.own.nova, c, names...)
	user, userErr := ofUser()
	if err != nil {
		return nil, err
	} else if userErr != nil {
		return nil, userErr
	}
	quotas := map[string]cloud.Quota{}
	for _, name := range names {
		quotas[name] = project[name]
		if room(user[name]) < room(project[name]) {
			quotas[name] = user[name]
		}
	}
	return quotas, nil
}

func room(q cloud.Quota) int64 {
	if q.Limit < 0 {
		return math.MaxInt64
	}
	return q.Limit - q.Used
}

func (p *pass) readVolumeQuotas(ctx context.Context) (map[string]cloud.Quota, error) {
	c := call{path: "os-quota-sets/" + url.PathEscape(p.target.ProjectID), key: "quota_set"}
	return readQuotaSet(ctx, p.own.cinder, c.with("usage", "true"), "volumes", "gigabytes")
}

func (p *pass) readNetworkQuotas(ctx context.Context) (map[string]cloud.Quota, error) {
	c := call{path: "quotas/" + url.PathEscape(p.target.ProjectID) + "/details", key: "quota"}
	return readQuotaSet(ctx, p.own.neutron, c, "network", "subnet", "port")
}
