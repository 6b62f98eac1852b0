package openstack

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
)

func imageListKey(args plan.Value) string {
	if name := args.Get("name").Text(); name != "" {
		return cloud.ImageByName(name)
	}
	return cloud.AllImages
}

func askForImages(q *cloud.OpenStackQuery, args plan.Value) {
	// A name that another data source gives is asked for in the next round.
	if !args.Get("name").Pending() {
		q.Images = addOnce(q.Images, imageListKey(args))
	}
}

// everyImage returns the images under all keys, once each.
func everyImage(o *cloud.OpenStack) map[string]cloud.Image {
	byID := map[string]cloud.Image{}
	for _, section := range o.Images {
		for _, image := range section.Data {
			byID[image.ID] = image
		}
	}
	return byID
}

// ReuseImages answers the query's questions for an image by its id from the lists
// that the snapshot has, which saves a call for what a data source found.
func ReuseImages(snapshot *cloud.Snapshot, asked cloud.Query) {
	for _, q := range asked.OpenStack {
		o := snapshot.FindOpenStack(q.Selector)
		if o == nil {
			continue
		}
		for id, image := range everyImage(o) {
			if key := cloud.ImageByID(id); o.Images[key].Status == cloud.NotAsked && slices.Contains(q.Images, key) {
				o.Images[key] = cloud.Known([]cloud.Image{image})
			}
		}
	}
}

func searchImages(o *cloud.OpenStack, args plan.Value) search {
	s := search{newest: "created_at", criteria: map[string]criterion{
		"name": namedInDatabase, "tag": holdsAll("tags"), "tags": holdsAll("tags"),
		"size_min": atLeast("size_bytes"), "size_max": atMostBytes,
		"most_recent": ignored, "sort": ignored, "hidden": ignored, "member_status": ignored,
		"name_regex": ignored, "properties": ignored,
	}}
	listed := o.Images[imageListKey(args)]
	switch name := args.Get("name").Text(); {
	case listed.Status != cloud.NotAsked:
		// Glance has matched the name, in its own way.
		s.criteria["name"] = ignored
	case o.Images[cloud.AllImages].OK():
		listed, s.partial = o.Images[cloud.AllImages], strings.HasPrefix(name, "in:")
	case name != "" && len(o.Images) > 0:
		// A snapshot that was taken for a plan has the image under its id.
		byID := everyImage(o)
		listed, s.partial = cloud.Known([]cloud.Image{}), true
		for _, id := range slices.Sorted(maps.Keys(byID)) {
			listed.Data = append(listed.Data, byID[id])
		}
	}
	s.from = listed
	// Glance lists these only when it is asked for them.
	status, visibility := args.Get("member_status").Text(), args.Get("visibility").Text()
	if args.Get("hidden").True() || visibility == "community" || status != "" && status != "accepted" {
		s.partial = true
		return s
	}
	active := slices.DeleteFunc(slices.Clone(listed.Data), func(image cloud.Image) bool { return image.Status != "active" })
	s.objects = each(active, func(i cloud.Image) attributes {
		return attributes{
			"id": i.ID, "name": i.Name, "disk_format": i.DiskFormat, "owner": i.Owner, "visibility": i.Visibility, "created_at": i.CreatedAt,
			"min_disk_gb": float64(i.MinDiskGB), "min_ram_mb": float64(i.MinRAMMB), "size_bytes": float64(i.Size), "tags": anyList(i.Tags),
		}
	})
	// The provider looks at properties only if Glance gave it several images.
	fromGlance := s.run(args.With("most_recent", plan.Value{}))
	if fromGlance.found == nil || s.partial {
		s.criteria["properties"] = hasProperties(active, len(fromGlance.matches) > 1)
	}
	pattern, err := regexp.Compile(args.Get("name_regex").Text())
	s.criteria["name_regex"] = func(image attributes, _ plan.Value) match {
		if err != nil {
			return maybe
		}
		name, _ := image["name"].(string)
		return matchIf(name != "" && pattern.MatchString(name))
	}
	return s
}

func atMostBytes(image attributes, wanted plan.Value) match {
	size, _ := plan.ValueOf(image["size_bytes"]).Int()
	return matchIf(size <= number(wanted))
}

// hasProperties can rule an image out only if the provider is sure to look. A
// snapshot keeps some properties, so one that no image has may have been dropped.
func hasProperties(images []cloud.Image, surelyLooks bool) criterion {
	of, kept := map[any]map[string]string{}, map[string]bool{}
	for _, image := range images {
		of[image.ID] = image.Properties
		for key := range image.Properties {
			kept[key] = true
		}
	}
	return func(image attributes, wanted plan.Value) match {
		result := yes
		for _, key := range wanted.Keys() {
			switch have, has := of[image["id"]][key]; {
			case has && have == wanted.Get(key).Text():
			case kept[key] && surelyLooks:
				return no
			default:
				result = maybe
			}
		}
		return result
	}
}
