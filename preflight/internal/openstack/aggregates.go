package openstack

import (
	"slices"
	"strings"

	"github.com/tffit/tffit/preflight/internal/model"
)

// aggregatesKnown reports whether enough is known of the site's aggregates to
// judge its hosts, and records the gap if not. With some missing, a filter could
// as well admit every host as none.
func aggregatesKnown(site []*target) bool {
	var scheduled []*server
	for _, t := range site {
		scheduled = append(scheduled, slices.DeleteFunc(slices.Clone(t.servers), func(s *server) bool { return !s.scheduled })...)
	}
	at := slices.IndexFunc(site, func(t *target) bool { return t.Hosts.OK() })
	if at < 0 || len(scheduled) == 0 {
		return true
	}
	t := site[at]
	filtered := t.settings.filtersByAggregate()
	if hosts := t.Hosts.Data; filtered && hosts.NovaHidden != "" && len(hosts.Aggregates) == 0 {
		t.check.Unchecked(model.NoValidHost, "the aggregates that the scheduler filters by could not be read: "+hosts.NovaHidden,
			operatorCure, instancesOf(scheduled)...)
		return false
	}
	if !filtered && !slices.ContainsFunc(scheduled, func(s *server) bool { return s.zone != "" }) {
		return true
	}
	for _, aggregate := range t.planned.byType[aggregateType] {
		for _, argument := range []string{"hosts", "zone", "metadata"} {
			if anyPending(aggregate.After.Get(argument)) {
				t.check.Unknown(model.NoValidHost, aggregate, argument)
				return false
			}
		}
	}
	return true
}

func (s settings) filtersByAggregate() bool {
	return s.flag("scheduler.limit_tenants_to_placement_aggregate", false) || s.flag("scheduler.enable_isolated_aggregate_filtering", false) ||
		slices.ContainsFunc(s.filters(), func(name string) bool {
			return strings.HasPrefix(name, "Aggregate") || name == "AvailabilityZoneFilter"
		})
}
