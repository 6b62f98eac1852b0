package aws

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cloud/internal/source"
)

func (r *reader) readSearches(ctx context.Context, searches []cloud.AWSSearch) {
	byKey := map[string]cloud.AWSSearch{}
	for _, search := range searches {
		byKey[search.Key()] = search
	}
	readKeyed(ctx, r, ec2Name, &r.target.Searches, slices.Collect(maps.Keys(byKey)), 1,
		func(ctx context.Context, keys []string) (map[string][]string, error) {
			ids, err := r.search(ctx, byKey[keys[0]])
			return map[string][]string{keys[0]: ids}, err
		})
}

func (r *reader) search(ctx context.Context, search cloud.AWSSearch) (ids []string, err error) {
	where := matching(search.Filters)
	switch search.Kind {
	case "image":
		images, err := r.images(ctx, &ec2.DescribeImagesInput{Filters: where.filters, Owners: search.Owners})
		ids = slices.Sorted(maps.Keys(images))
		slices.SortStableFunc(ids, func(a, b string) int { return cmp.Compare(images[b].CreatedAt, images[a].CreatedAt) })
		return keep(r, &r.target.Images, images, ids), err
	case "subnet":
		subnets, err := r.subnets(ctx, where)
		return keep(r, &r.target.Subnets, subnets, slices.Sorted(maps.Keys(subnets))), err
	case "volume":
		volumes, err := r.volumes(ctx, where)
		return keep(r, &r.target.Volumes, volumes, slices.Sorted(maps.Keys(volumes))), err
	case "instance":
		instances, err := r.instances(ctx, where)
		maps.DeleteFunc(instances, func(_ string, instance *cloud.AWSInstance) bool { return instance.State == "terminated" })
		return keep(r, &r.target.Instances, instances, slices.Sorted(maps.Keys(instances))), err
	}
	zones, err := r.zones(ctx, where)
	for _, zone := range zones {
		ids = append(ids, zone.Name)
	}
	return ids, err
}

// keep stores the first two finds, which is enough to tell one from many.
func keep[T any](r *reader, into *map[string]cloud.Section[T], found map[string]T, ids []string) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	ids = ids[:min(len(ids), 2)]
	for _, id := range ids {
		source.Put(into, id, cloud.Known(found[id]))
	}
	return ids
}
