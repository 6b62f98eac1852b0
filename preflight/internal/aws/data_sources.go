package aws

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// A dataSource is a type of data source that a search can answer.
type dataSource struct {
	kind string
	// filters maps arguments to the filters of EC2 that they stand for.
	filters map[string]string
	// tags is the argument that filters by tag, and others are those that
	// searchFor or answer read. Any further argument leaves it unanswered.
	tags   string
	others []string
}

var dataSources = map[string]dataSource{
	"aws_ami":        {kind: "image", others: []string{"owners", "most_recent"}},
	"aws_ebs_volume": {kind: "volume", others: []string{"most_recent"}},
	"aws_instance":   {kind: "instance", tags: "instance_tags", filters: map[string]string{"instance_id": "instance-id"}},
	"aws_subnet": {kind: "subnet", tags: "tags", filters: map[string]string{
		"id": "subnet-id", "vpc_id": "vpc-id", "availability_zone": "availability-zone", "availability_zone_id": "availability-zone-id",
		"cidr_block": "cidr-block", "default_for_az": "default-for-az", "state": "state",
	}},
	"aws_availability_zones": {kind: "zone", filters: map[string]string{"state": "state"}, others: []string{"exclude_names", "exclude_zone_ids"}},
}

// askForDataSources asks only on behalf of plans that may take something of AWS.
func askForDataSources(apply *model.Apply, query *cloud.Query) {
	wanted := map[*plan.Plan]bool{}
	for _, p := range apply.Plans {
		wanted[p] = model.MayLack(p, judges)
	}
	for _, instance := range apply.Instances {
		wanted[instance.Plan] = wanted[instance.Plan] || concerns(instance)
	}
	for _, instance := range apply.Instances {
		if !instance.Address.Data || instance.Action != plan.Read || !wanted[instance.Plan] {
			continue
		}
		if search, l, ok := searchFor(instance.Change); ok {
			q := queryFor(query, l)
			q.Searches, q.Zones = append(q.Searches, search), q.Zones || search.Kind == "zone"
		}
	}
}

func searchFor(read *plan.Change) (search cloud.AWSSearch, l login, ok bool) {
	source, ok := dataSources[read.Address.Type]
	if !ok {
		return search, l, false
	}
	l = providerLogin(read.Block.Provider).inRegionOf(read)
	search = cloud.AWSSearch{Kind: source.kind, Filters: map[string][]string{}}
	add := func(name string, values ...plan.Value) {
		// Two filters of one name must both match, which a search cannot say.
		ok = ok && name != "" && len(values) > 0 && search.Filters[name] == nil
		search.Filters[name] = texts(values)
	}
	for _, name := range read.After.Keys() {
		switch value := read.After.Get(name); {
		case value.Unset(), name == "region", name == "timeouts":
		case !settled(value):
			ok = false
		case name == "filter":
			for _, filter := range value.Items() {
				add(filter.Get("name").Text(), filter.Get("values").Items()...)
			}
		case name == source.tags:
			for _, key := range value.Keys() {
				add("tag:"+key, value.Get(key))
			}
		case value.Text() == "false":
		case source.filters[name] != "":
			add(source.filters[name], value)
		case !slices.Contains(source.others, name):
			ok = false
		}
	}
	search.Owners = texts(read.After.Get("owners").Items())
	// Unnarrowed, the catalog of images is too large to read.
	return search, l, ok && l.unknown == "" && (source.kind != "image" || len(search.Filters) > 0)
}

func settled(value plan.Value) bool {
	return !value.Pending() && !slices.ContainsFunc(value.Items(), func(item plan.Value) bool { return !settled(item) }) &&
		!slices.ContainsFunc(value.Keys(), func(key string) bool { return !settled(value.Get(key)) })
}

func texts(values []plan.Value) (list []string) {
	for _, value := range values {
		list = append(list, value.Text())
	}
	slices.Sort(list)
	return list
}

func answer(snapshot *cloud.Snapshot, read *plan.Change) (map[string]any, bool) {
	search, l, ok := searchFor(read)
	target := snapshot.FindAWS(l.selector)
	if !ok || target == nil || !target.Searches[search.Key()].OK() {
		return nil, false
	}
	ids := target.Searches[search.Key()].Data
	if search.Kind == "zone" {
		// A list that was lost would make every count over the zones zero.
		return zonesAnswer(target, ids, read.After), target.Zones.OK() && len(ids) > 0
	}
	if len(ids) != 1 && (len(ids) == 0 || search.Kind != "image" || !read.After.Get("most_recent").True()) {
		return nil, false
	}
	attributes := attributesOf(target, search.Kind, ids[0])
	if attributes == nil {
		return nil, false
	}
	// What the cloud did not say stays unknown.
	maps.DeleteFunc(attributes, func(_ string, value any) bool { return value == "" })
	attributes["id"] = ids[0]
	return attributes, true
}

func attributesOf(target *cloud.AWS, kind, id string) map[string]any {
	image, subnet, volume, instance := target.Images[id].Data, target.Subnets[id].Data, target.Volumes[id].Data, target.Instances[id].Data
	switch {
	case kind == "image" && image != nil:
		return map[string]any{"image_id": id, "name": image.Name, "root_device_name": image.RootDevice, "creation_date": image.CreatedAt}
	case kind == "subnet" && subnet != nil:
		return map[string]any{"availability_zone": subnet.Zone, "availability_zone_id": subnet.ZoneID, "vpc_id": subnet.VPC, "cidr_block": subnet.CIDR}
	case kind == "volume" && volume != nil:
		return map[string]any{
			"volume_id": id, "availability_zone": volume.Zone, "volume_type": volume.Type, "size": float64(volume.SizeGiB),
			"iops": float64(volume.IOPS), "encrypted": volume.Encrypted, "multi_attach_enabled": volume.MultiAttach,
		}
	case kind == "instance" && instance != nil:
		return map[string]any{
			"availability_zone": instance.Zone, "instance_type": instance.Type, "instance_state": instance.State,
			"subnet_id": instance.Subnet, "ami": instance.Image,
		}
	}
	return nil
}

func zonesAnswer(target *cloud.AWS, found []string, arguments plan.Value) map[string]any {
	excluded := texts(slices.Concat(arguments.Get("exclude_names").Items(), arguments.Get("exclude_zone_ids").Items()))
	names, ids := []any{}, []any{}
	for _, z := range target.Zones.Data {
		if slices.Contains(found, z.Name) && !slices.Contains(excluded, z.Name) && !slices.Contains(excluded, z.ID) {
			names, ids = append(names, z.Name), append(ids, z.ID)
		}
	}
	return map[string]any{"id": target.Region, "names": names, "zone_ids": ids}
}
