package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A host is a cloud.Host with what the filters look at.
type host struct {
	*cloud.Host
	// metadata joins that of its aggregates, whose values split at commas.
	metadata   map[string][]string
	aggregates []*cloud.Aggregate
	// providers has its own, and then those that it shares.
	providers []*cloud.Provider
}

func newHosts(read cloud.Hosts, aggregates []cloud.Aggregate) []*host {
	hosts := make([]*host, len(read.Hosts))
	byService, byName := map[string][]*host{}, map[string]*host{}
	for i := range read.Hosts {
		h := &host{Host: &read.Hosts[i]}
		for j := range h.Providers {
			h.providers = append(h.providers, &h.Providers[j])
		}
		hosts[i], byName[h.Name], byService[h.Service] = h, h, append(byService[h.Service], h)
	}
	for i := range read.Sharing {
		for _, name := range read.Sharing[i].Hosts {
			if h := byName[name]; h != nil {
				h.providers = append(h.providers, &read.Sharing[i].Provider)
			}
		}
	}
	for i := range aggregates {
		for _, service := range aggregates[i].Services {
			for _, h := range byService[service] {
				h.join(&aggregates[i])
			}
		}
	}
	return hosts
}

func (h *host) join(aggregate *cloud.Aggregate) {
	if h.aggregates = append(h.aggregates, aggregate); h.metadata == nil {
		h.metadata = map[string][]string{}
	}
	for key, values := range aggregate.Metadata {
		for value := range strings.SplitSeq(values, ",") {
			h.metadata[key] = append(h.metadata[key], strings.TrimSpace(value))
		}
	}
}

func (h *host) zone(s settings) string {
	if zones := h.metadata["availability_zone"]; len(zones) > 0 {
		return zones[0]
	}
	return cmp.Or(s["DEFAULT.default_availability_zone"], "nova")
}

// tenants returns the projects that the host's aggregates are reserved for.
func (h *host) tenants() (projects []string) {
	for key, values := range h.metadata {
		if strings.HasPrefix(key, "filter_tenant_id") {
			projects = append(projects, values...)
		}
	}
	return projects
}

// A filter says why it rules a host out, or returns "".
type filter func(h *host) string

func refuseUnless(reason string, accepts func(h *host) bool) filter {
	return func(h *host) string {
		if accepts(h) {
			return ""
		}
		return reason
	}
}

const (
	serviceDisabled = "service disabled"
	serviceDown     = "service down"
)

// filtersFor wires up the filters for one kind of server. The first to refuse
// gives the reason, so what the user chose comes before the state of the host:
// "disabled" then means that enabling the host could help.
func (sc *scheduler) filtersFor(s *server, r request) []filter {
	filters := []filter{refuseUnless("not the host asked for", func(h *host) bool {
		return cmp.Or(s.host, h.Service) == h.Service && cmp.Or(s.node, h.Name) == h.Name
	})}
	filters = append(filters, sc.prefilters(s, r)...)
	for _, name := range sc.settings.filters() {
		if s.forced {
			break
		}
		if made := sc.namedFilter(name, s); made != nil {
			filters = append(filters, made)
		}
	}
	if !sc.settings.filtersWith("AggregateInstanceExtraSpecsFilter") && slices.ContainsFunc(slices.Collect(maps.Keys(s.flavor.ExtraSpecs)),
		func(key string) bool { return strings.HasPrefix(key, "aggregate_instance_extra_specs:") }) {
		s.target.assumeDefault("AggregateInstanceExtraSpecsFilter is off")
	}
	return append(filters, refuseUnless(serviceDisabled, func(h *host) bool { return !h.Disabled }))
}

// prefilters are those that Nova folds into its query of Placement.
func (sc *scheduler) prefilters(s *server, r request) (filters []filter) {
	project := s.target.ProjectID
	// A zone that no aggregate carries restricts nothing.
	if s.zone != "" && !s.forced && slices.ContainsFunc(sc.hosts, func(h *host) bool { return slices.Contains(h.metadata["availability_zone"], s.zone) }) {
		filters = append(filters, sc.namedFilter("AvailabilityZoneFilter", s))
	}
	mapped := slices.ContainsFunc(sc.hosts, func(h *host) bool { return slices.Contains(h.tenants(), project) })
	if sc.settings.flag("scheduler.limit_tenants_to_placement_aggregate", false) &&
		(mapped || sc.settings.flag("scheduler.placement_aggregate_required_for_tenants", false)) {
		filters = append(filters, refuseUnless("outside the project's aggregates", func(h *host) bool { return slices.Contains(h.tenants(), project) }))
	} else if slices.ContainsFunc(sc.hosts, func(h *host) bool { return len(h.tenants()) > 0 }) {
		s.target.assumeDefault("aggregates with filter_tenant_id keep no project in or out")
	}
	if sc.settings.flag("scheduler.enable_isolated_aggregate_filtering", false) {
		filters = append(filters, refuseUnless("in an isolated aggregate", func(h *host) bool {
			for key, values := range h.metadata {
				if trait, isTrait := strings.CutPrefix(key, "trait:"); isTrait && slices.Contains(values, "required") &&
					!slices.Contains(r.group("").required, trait) {
					return false
				}
			}
			return true
		}))
	}
	if sc.settings.flag("scheduler.query_placement_for_image_type_support", false) && !s.volumeBacked && s.image != nil {
		trait := "COMPUTE_IMAGE_TYPE_" + strings.ToUpper(s.image.DiskFormat)
		filters = append(filters, refuseUnless("without "+trait, func(h *host) bool {
			return sc.read.FromStatistics || len(h.providers) > 0 && slices.Contains(h.providers[0].Traits, trait)
		}))
	}
	return filters
}

// namedFilter returns nil for a filter that is handled elsewhere or has no say.
func (sc *scheduler) namedFilter(name string, s *server) filter {
	specs, properties := s.flavor.ExtraSpecs, map[string]string{}
	if s.image != nil {
		properties = s.image.Properties
	}
	switch name {
	case "ComputeFilter":
		return refuseUnless(serviceDown, func(h *host) bool { return !h.Down })
	case "AvailabilityZoneFilter":
		return refuseUnless("outside zone "+s.zone, func(h *host) bool { return s.zone == "" || h.zone(sc.settings) == s.zone })
	case "AggregateInstanceExtraSpecsFilter":
		return aggregateSpecsFilter(specs)
	case "AggregateMultiTenancyIsolation":
		return refuseUnless("reserved for other projects", func(h *host) bool {
			return len(h.tenants()) == 0 || slices.Contains(h.tenants(), s.target.ProjectID)
		})
	case "AggregateTypeAffinityFilter":
		return refuseUnless("reserved for other flavors", func(h *host) bool {
			return len(h.metadata["instance_type"]) == 0 || slices.Contains(h.metadata["instance_type"], s.flavor.Name)
		})
	case "AggregateImagePropertiesIsolation":
		return sc.imageIsolationFilter(properties)
	case "IsolatedHostsFilter":
		isolated := s.image != nil && slices.Contains(sc.settings.list("filter_scheduler.isolated_images"), s.image.ID)
		strict := sc.settings.flag("filter_scheduler.restrict_isolated_hosts_to_isolated_images", true)
		return refuseUnless("isolated from this image", func(h *host) bool {
			return slices.Contains(sc.settings.list("filter_scheduler.isolated_hosts"), h.Service) == isolated || !strict && !isolated
		})
	case "ImagePropertiesFilter":
		if architecture := cmp.Or(properties["hw_architecture"], properties["architecture"], "x86_64"); architecture != "x86_64" && architecture != "amd64" {
			sc.upperBound(s, "no API shows which hosts run architecture "+architecture)
		}
	case "ComputeCapabilitiesFilter":
		for key := range specs {
			if strings.HasPrefix(key, "capabilities:") {
				sc.upperBound(s, fmt.Sprintf("flavor %s asks for host capabilities, which no API shows", s.flavor.Name))
			}
		}
	case "SameHostFilter", "DifferentHostFilter", "DifferentCellFilter", "SimpleCIDRAffinityFilter", "JsonFilter":
		hints := s.After.Get("scheduler_hints").First()
		for _, hint := range []string{"same_host", "different_host", "different_cell", "build_near_host_ip", "query"} {
			if value := hints.Get(hint); value.Pending() || value.Text() != "" || len(value.Items()) > 0 {
				sc.upperBound(s, fmt.Sprintf("the scheduler hint %s is not modelled", hint))
			}
		}
	case "ServerGroupAntiAffinityFilter", "ServerGroupAffinityFilter", "NumInstancesFilter", "AggregateNumInstancesFilter",
		"NUMATopologyFilter", "PciPassthroughFilter", "AllHostsFilter", "RetryFilter":
	default:
		sc.upperBound(s, "the scheduler's "+name+" is not modelled")
	}
	return nil
}

func aggregateSpecsFilter(specs map[string]string) filter {
	keys := slices.Sorted(maps.Keys(specs))
	return func(h *host) string {
		for _, scoped := range keys {
			key, applies := scopedKey(scoped, "aggregate_instance_extra_specs")
			if applies && !slices.ContainsFunc(h.metadata[key], func(value string) bool { return matchesSpec(value, specs[scoped]) }) {
				return fmt.Sprintf("in no aggregate with %s=%s", key, specs[scoped])
			}
		}
		return ""
	}
}

func (sc *scheduler) imageIsolationFilter(properties map[string]string) filter {
	prefix := sc.settings["filter_scheduler.aggregate_image_properties_isolation_namespace"]
	if prefix != "" {
		prefix += cmp.Or(sc.settings["filter_scheduler.aggregate_image_properties_isolation_separator"], ".")
	}
	return refuseUnless("reserved for other images", func(h *host) bool {
		for key, values := range h.metadata {
			if value := properties[key]; value != "" && strings.HasPrefix(key, prefix) && !slices.Contains(values, value) {
				return false
			}
		}
		return true
	})
}

// upperBound records that a fit says too little about this kind of server,
// although a shortage would stand.
func (sc *scheduler) upperBound(s *server, reason string) {
	sc.check.Unchecked(model.NoValidHost, reason,
		"ask the cloud's operator, or accept it with --allow-unchecked "+model.NoValidHost, s.Instance)
}
