package aws

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

type attributes = map[string]any

// A dataSource is a type of data source that a search can answer.
type dataSource struct {
	// kind is as in cloud.AWSSearch.
	kind string
	// filters maps arguments to the filters of EC2 that they stand for.
	filters map[string]string
	// tags is the argument that filters by tag.
	tags string
	// others are the further arguments that are heeded. Any else leaves it unanswered.
	others []string
	// describe gives the attributes of the object with an id, or nil.
	describe func(a *account, id string) rule.Fact[attributes]
}

var dataSources = map[string]dataSource{
	"aws_ami":        {kind: "image", others: []string{"owners", "most_recent"}, describe: describeImage},
	"aws_ebs_volume": {kind: "volume", others: []string{"most_recent"}, describe: describeVolume},
	"aws_instance": {
		kind:     "instance",
		tags:     "instance_tags",
		filters:  map[string]string{"instance_id": "instance-id"},
		describe: describeInstance,
	},
	"aws_subnet": {kind: "subnet", tags: "tags", describe: describeSubnet, filters: map[string]string{
		"id":                   "subnet-id",
		"vpc_id":               "vpc-id",
		"availability_zone":    "availability-zone",
		"availability_zone_id": "availability-zone-id",
		"cidr_block":           "cidr-block",
		"default_for_az":       "default-for-az",
		"state":                "state",
	}},
	"aws_availability_zones": {
		kind:    "zone",
		filters: map[string]string{"state": "state"},
		others:  []string{"exclude_names", "exclude_zone_ids"},
	},
}

// askForDataSources asks only on behalf of plans that may take something of AWS.
func askForDataSources(check *rule.Check, asked *demand) {
	wanted := map[*plan.Plan]bool{}
	for _, p := range check.Plans {
		wanted[p] = apply.MayLack(p, func(resourceType string) bool { return roleOf(resourceType).MayTake() })
	}
	for _, t := range asked.targets {
		for _, instance := range t.instances {
			wanted[instance.Plan] = wanted[instance.Plan] || concerns(instance)
		}
	}
	for _, read := range check.Instances {
		if read.Action != plan.Read || !wanted[read.Plan] {
			continue
		}
		search, l, possible := searchFor(read)
		if possible {
			query := queryFor(&check.Query, l)
			query.Searches = append(query.Searches, search)
			query.Zones = query.Zones || search.Kind == "zone"
		}
	}
}

// searchFor reports false if no search stands for the data source.
func searchFor(read *apply.Instance) (cloud.AWSSearch, login, bool) {
	source, known := dataSources[read.Address.Type]
	if !known {
		return cloud.AWSSearch{}, login{}, false
	}
	l := providerLogin(read.Block.Provider).inRegionOf(read.Change)
	filters, possible := source.filtersOf(read).Get(rule.Aside)
	owners, _ := rule.Arg(read, "owners").Texts().Get(rule.Aside)
	slices.Sort(owners)
	// Unnarrowed, the catalog of images is too large to read.
	tooWide := source.kind == "image" && len(filters) == 0
	possible = possible && read.After.Settled() && l.unknown == "" && !tooWide
	return cloud.AWSSearch{Kind: source.kind, Filters: filters, Owners: owners}, l, possible
}

func (source dataSource) filtersOf(read *apply.Instance) rule.Fact[map[string][]string] {
	return rule.Derive(func(r rule.Reader) map[string][]string {
		filters := map[string][]string{}
		add := func(argument rule.Argument, name string, values ...string) {
			// Two filters of one name must both match, which a search cannot say.
			if name == "" || len(values) == 0 || filters[name] != nil {
				r.Unchecked(argument.Reason())
			}
			filters[name] = slices.Sorted(slices.Values(values))
		}
		names, _ := read.After.AsKeys()
		for _, name := range names {
			argument := rule.Arg(read, name)
			text, _ := argument.Literal()
			switch {
			case argument.Unset(), name == "region", name == "timeouts", text == "false":
			case name == "filter":
				blocks, _ := argument.Items().Get(r)
				for _, block := range blocks {
					filter, _ := block.Get("name").Text().Get(r)
					values, _ := block.Get("values").Texts().Get(r)
					add(argument, filter, values...)
				}
			case name == source.tags:
				tags, _ := argument.Map().Get(r)
				for key, value := range tags {
					add(argument, "tag:"+key, value)
				}
			case source.filters[name] != "":
				add(argument, source.filters[name], text)
			case !slices.Contains(source.others, name):
				r.Unchecked(argument.Reason())
			}
		}
		return filters
	})
}

// answer is rule.Cloud.Answer.
func answer(snapshot *cloud.Snapshot, change *plan.Change) (map[string]any, bool) {
	read := &apply.Instance{Change: change}
	search, l, possible := searchFor(read)
	if !possible {
		return nil, false
	}
	a := open(snapshot, l)
	ids, _ := rule.Read(a.saved.Searches[search.Key()], "the search", rule.Cure{}).Get(rule.Aside)
	takesNewest := search.Kind == "image" && rule.Arg(read, "most_recent").Surely("true")
	switch {
	// A list of zones that was lost would make every count over them zero.
	case len(ids) == 0:
		return nil, false
	case search.Kind == "zone":
		return describeZones(a, read, ids).Get(rule.Aside)
	case len(ids) > 1 && !takesNewest:
		return nil, false
	}
	found, known := dataSources[change.Address.Type].describe(a, ids[0]).Get(rule.Aside)
	if !known {
		return nil, false
	}
	// What the cloud did not say stays unknown.
	maps.DeleteFunc(found, func(_ string, value any) bool { return value == "" })
	found["id"] = ids[0]
	return found, true
}

func describeImage(a *account, id string) rule.Fact[attributes] {
	return rule.Map(existing(a, anImage, id, a.image), func(image *cloud.AWSImage) attributes {
		return attributes{"image_id": id, "name": image.Name, "root_device_name": image.RootDevice, "creation_date": image.CreatedAt}
	})
}

func describeSubnet(a *account, id string) rule.Fact[attributes] {
	return rule.Map(existing(a, aSubnet, id, a.subnet), func(subnet *cloud.AWSSubnet) attributes {
		return attributes{
			"availability_zone":    subnet.Zone,
			"availability_zone_id": subnet.ZoneID,
			"vpc_id":               subnet.VPC,
			"cidr_block":           subnet.CIDR,
		}
	})
}

func describeVolume(a *account, id string) rule.Fact[attributes] {
	return rule.Map(existing(a, aVolume, id, a.volume), func(volume *cloud.AWSVolume) attributes {
		return attributes{
			"volume_id":            id,
			"availability_zone":    volume.Zone,
			"volume_type":          volume.Type,
			"size":                 float64(volume.SizeGiB),
			"iops":                 float64(volume.IOPS),
			"encrypted":            volume.Encrypted,
			"multi_attach_enabled": volume.MultiAttach,
		}
	})
}

func describeInstance(a *account, id string) rule.Fact[attributes] {
	return rule.Map(existing(a, anInstance, id, a.instance), func(instance *cloud.AWSInstance) attributes {
		return attributes{
			"availability_zone": instance.Zone,
			"instance_type":     instance.Type,
			"instance_state":    instance.State,
			"subnet_id":         instance.Subnet,
			"ami":               instance.Image,
		}
	})
}

func describeZones(a *account, read *apply.Instance, found []string) rule.Fact[attributes] {
	return rule.Derive(func(r rule.Reader) attributes {
		zones, _ := a.zones().Get(r)
		excludedNames, _ := rule.Arg(read, "exclude_names").Texts().Get(r)
		excludedIDs, _ := rule.Arg(read, "exclude_zone_ids").Texts().Get(r)
		names := []any{}
		ids := []any{}
		for _, z := range zones {
			if slices.Contains(found, z.Name) && !slices.Contains(excludedNames, z.Name) && !slices.Contains(excludedIDs, z.ID) {
				names = append(names, z.Name)
				ids = append(ids, z.ID)
			}
		}
		return attributes{"id": a.saved.Region, "names": names, "zone_ids": ids}
	})
}
