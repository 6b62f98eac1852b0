package gce

import (
	"maps"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

func answer(snapshot *cloud.Snapshot, read *plan.Change) (map[string]any, bool) {
	e := newEstate(&model.Check{Apply: &model.Apply{}, Snapshot: snapshot})
	attributes := e.answer(&model.Instance{Change: read, Plan: &plan.Plan{}})
	return attributes, attributes != nil
}

// answer returns the attributes of a data source, or nil if they are not settled.
func (e *estate) answer(read *model.Instance) map[string]any {
	switch read.Address.Type {
	case zonalDiskType, regionalDiskType:
		return e.answerDisk(read)
	case instanceType:
		return e.answerInstance(read)
	case "google_compute_image":
		return e.answerImage(read)
	case "google_compute_zones":
		return e.answerZones(read)
	}
	return nil
}

// subject returns the resource that a data source names.
func (e *estate) subject(read *model.Instance, collection string) (link, bool) {
	l, _ := e.linkOf(read, read.After, collection)
	if given := read.After.Get("self_link"); !given.Unset() {
		l = parseLink(given.Text(), collection, l.place)
	}
	return l, l.project != "" && l.location != "" && l.name != "" && l.named()
}

func identity(l link) map[string]any {
	scope := map[bool]string{true: "zone", false: "region"}[l.zonal()]
	return map[string]any{"id": l.path(), "self_link": selfLink(l.path()), "name": l.name, "project": l.project, scope: l.location}
}

func (e *estate) answerDisk(read *model.Instance) map[string]any {
	l, named := e.subject(read, "disks")
	if !named {
		return nil
	}
	d := lookUp(e, read, l.path(), onDisks).Data
	if d == nil {
		return nil
	}
	users := []any{}
	for _, user := range d.Users {
		users = append(users, selfLink(user.Instance))
	}
	attributes := identity(l)
	maps.Copy(attributes, map[string]any{"type": d.Type, "size": float64(d.SizeGB), "access_mode": d.AccessMode, "users": users})
	return attributes
}

func (e *estate) answerInstance(read *model.Instance) map[string]any {
	l, named := e.subject(read, "instances")
	if !named {
		return nil
	}
	instance := lookUp(e, read, l.path(), onInstances).Data
	if instance == nil {
		return nil
	}
	attributes := identity(l)
	attributes["machine_type"], attributes["current_status"] = instance.MachineType, instance.Status
	return attributes
}

func (e *estate) answerImage(read *model.Instance) map[string]any {
	at, missing := e.placeOf(read, read.After, "")
	name := read.After.Get("name").Text()
	if family := read.After.Get("family").Text(); family != "" {
		name = "family/" + family
	}
	if missing != "" || name == "" {
		return nil
	}
	image := lookUp(e, read, link{at, "images", name}.path(), onImages).Data
	if image == nil {
		return nil
	}
	return map[string]any{
		"id": image.Path, "self_link": selfLink(image.Path), "name": nameOf(image.Path), "project": at.project,
		"family": image.Family, "disk_size_gb": float64(image.DiskSizeGB),
	}
}

func (e *estate) answerZones(read *model.Instance) map[string]any {
	region, missing := e.placeOf(read, read.After, "region")
	status := read.After.Get("status")
	if missing != "" || status.Pending() {
		return nil
	}
	// A list that has lost a zone would lower every count over them, so the region must agree.
	zones, scope := lookUp(e, read, region.project, onZones), lookUp(e, read, region.path(), onScopes).Data
	if scope == nil || len(scope.Zones) == 0 || slices.ContainsFunc(scope.Zones, func(zone string) bool { return zones.Data[zone] == "" }) {
		return nil
	}
	names := []any{}
	for _, zone := range slices.Sorted(maps.Keys(zones.Data)) {
		if (place{region.project, zone}).region() == region && (status.Unset() || status.Text() == zones.Data[zone]) {
			names = append(names, zone)
		}
	}
	return map[string]any{"id": region.path(), "project": region.project, "region": region.location, "names": names}
}
