package gce

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

type attributes = map[string]any

// dataSources has a function for each data source that tffit reads from the cloud. It
// returns nil if the cloud has no answer.
var dataSources = map[string]func(c *compute, r rule.Reader, read *apply.Instance) attributes{
	zonalDiskType:          readDisk,
	regionalDiskType:       readDisk,
	instanceType:           readInstance,
	"google_compute_image": readImage,
	"google_compute_zones": readZones,
}

func answer(snapshot *cloud.Snapshot, read *plan.Change) (map[string]any, bool) {
	found := newCompute(snapshot).answer(&apply.Instance{Change: read, Plan: &plan.Plan{}})
	return found, found != nil
}

// answer returns nil unless the snapshot settles the attributes. They then stay unknown
// in the plan, so the gap is filed by the rules that read them.
func (c *compute) answer(read *apply.Instance) attributes {
	source := dataSources[read.Address.Type]
	if source == nil {
		return nil
	}
	found, _ := rule.Derive(func(r rule.Reader) attributes { return source(c, r, read) }).Get(rule.Aside)
	return found
}

// askForDataSources asks only on behalf of plans that may take something of Compute Engine.
func askForDataSources(c *compute, changes *apply.Apply) {
	// A count that hangs on a data source leaves a gap in place of its instances.
	mayLackTakers := func(p *plan.Plan) bool {
		return apply.MayLack(p, func(resourceType string) bool { return roleOf(resourceType).MayTake() })
	}
	if len(c.queries) == 0 && !slices.ContainsFunc(changes.Plans, mayLackTakers) {
		return
	}
	for _, instance := range changes.Instances {
		if instance.Action == plan.Read {
			c.answer(instance)
		}
	}
}

// subjectOf returns the disk or instance that a data source names.
func subjectOf(c *compute, read *apply.Instance, collection string) (link, bool) {
	l, _ := c.linkOf(rule.After(read), collection).Get(rule.Aside)
	selfLink := rule.Arg(read, "self_link")
	if !selfLink.Unset() {
		text, _ := selfLink.Literal()
		l = parseLink(text, collection, l.place)
	}
	return l, l.project != "" && l.location != "" && l.name != "" && l.named()
}

func identity(l link) attributes {
	scope := "region"
	if l.zonal() {
		scope = "zone"
	}
	return attributes{"id": l.path(), "self_link": selfLink(l.path()), "name": l.name, "project": l.project, scope: l.location}
}

func readDisk(c *compute, r rule.Reader, read *apply.Instance) attributes {
	l, named := subjectOf(c, read, disks)
	if !named {
		return nil
	}
	found, _ := c.disk(read, l).Get(r)
	if found == nil {
		return nil
	}
	users := []any{}
	for _, user := range found.Users {
		users = append(users, selfLink(user.Instance))
	}
	described := identity(l)
	described["type"] = found.Type
	described["size"] = float64(found.SizeGB)
	described["access_mode"] = found.AccessMode
	described["users"] = users
	return described
}

func readInstance(c *compute, r rule.Reader, read *apply.Instance) attributes {
	l, named := subjectOf(c, read, instances)
	if !named {
		return nil
	}
	found, _ := c.instance(read, l).Get(r)
	if found == nil {
		return nil
	}
	described := identity(l)
	described["machine_type"] = found.MachineType
	described["current_status"] = found.Status
	return described
}

func readImage(c *compute, r rule.Reader, read *apply.Instance) attributes {
	at, placed := c.placeOf(rule.After(read), "").Get(r)
	name, _ := rule.Arg(read, "name").Text().Get(r)
	family, _ := rule.Arg(read, "family").Text().Get(r)
	if family != "" {
		name = "family/" + family
	}
	if !placed || name == "" {
		return nil
	}
	found, _ := c.image(read, link{at, images, name}.path()).Get(r)
	if found == nil {
		return nil
	}
	return attributes{
		"id":           found.Path,
		"self_link":    selfLink(found.Path),
		"name":         nameOf(found.Path),
		"project":      at.project,
		"family":       found.Family,
		"disk_size_gb": float64(found.DiskSizeGB),
	}
}

func readZones(c *compute, r rule.Reader, read *apply.Instance) attributes {
	region, placed := c.placeOf(rule.After(read), "region").Get(r)
	status, known := rule.Arg(read, "status").Text().Get(r)
	if !placed || !known {
		return nil
	}
	statusOf, _ := c.zones(read, region.project).Get(r)
	listed, _ := c.zonesOfRegion(read, region).Get(r)
	// A list that has lost a zone would lower every count over them, so the region must agree.
	if slices.ContainsFunc(listed, func(zone string) bool { return statusOf[zone] == "" }) {
		return nil
	}
	names := []any{}
	for _, zone := range slices.Sorted(maps.Keys(statusOf)) {
		inRegion := place{region.project, zone}.region() == region
		if inRegion && (status == "" || status == statusOf[zone]) {
			names = append(names, zone)
		}
	}
	return attributes{"id": region.path(), "project": region.project, "region": region.location, "names": names}
}
