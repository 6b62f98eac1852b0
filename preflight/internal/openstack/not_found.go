package openstack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

var notFound = model.Rule{Name: model.NotFound, Doc: `
A plan does not look up the flavors, images, networks, volumes, volume types,
zones, server groups and key pairs that it names. The apply does, and stops at
one that is missing or whose name matches several. What the plan itself creates
counts as there. A list that could not be read never gives this finding.`}

// A name is how an instance points at something: by id or by name.
type name struct {
	value    plan.Value
	argument string
	byID     bool
}

func (n name) text() string { return n.value.Text() }

func (n name) imageKey() string {
	if n.byID {
		return cloud.ImageByID(n.text())
	}
	return cloud.ImageByName(n.text())
}

func flavorName(instance *model.Instance, environment map[string]string) name {
	return idOrName(instance, "flavor", environment["OS_FLAVOR_ID"], environment["OS_FLAVOR_NAME"])
}

func imageName(instance *model.Instance, environment map[string]string) name {
	return idOrName(instance, "image", environment["OS_IMAGE_ID"], environment["OS_IMAGE_NAME"])
}

// idOrName follows the provider's precedence. In an update, the argument that
// did not change keeps its stale value.
func idOrName(instance *model.Instance, kind, environmentID, environmentName string) name {
	id := name{instance.After.Get(kind + "_id"), kind + "_id", true}
	named := name{instance.After.Get(kind + "_name"), kind + "_name", false}
	switch {
	case instance.Action == plan.Update && instance.Changed(named.argument) && !instance.Changed(id.argument):
		return named
	case instance.Action == plan.Update && id.value.Unset():
		id.value = instance.Before.Get(id.argument)
	case id.value.Hidden() && named.text() != "":
		return named
	case !id.value.Unset():
	case environmentID != "":
		id.value = plan.ValueOf(environmentID)
	case named.value.Unset() && environmentName != "":
		return name{plan.ValueOf(environmentName), named.argument, false}
	default:
		return named
	}
	return id
}

// missing reports something that does not exist, unless the plan may yet create it.
func (t *target) missing(instance *model.Instance, kind, resourceType, wanted, seen string, known []string) {
	if t.planned.mayName(resourceType) {
		t.check.Unchecked(model.NotFound, fmt.Sprintf("%s %q does not exist, but the plan creates one whose name is not known yet", kind, wanted),
			"refer to that resource instead of naming it", instance)
		return
	}
	if holder := t.heldInState(instance, wanted); holder != nil {
		t.check.Gone(holder)
		return
	}
	refusal := model.Refusal{Rule: model.NotFound, Summary: fmt.Sprintf("%s %q does not exist", kind, wanted), Error: seen}
	known = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(known))), func(name string) bool { return name == "" })
	if len(known) > 0 {
		refusal.Evidence = fmt.Sprintf("Project %s can use: %s.", t.Project, model.List(known))
	}
	if nearest := model.Nearest(wanted, known); nearest != "" {
		refusal.Fix = fmt.Sprintf("Did you mean %q?", nearest)
	}
	t.check.Refuse(instance, refusal)
}

func (t *target) ambiguous(instance *model.Instance, kind, wanted string, matches int) {
	t.check.Refuse(instance, model.Refusal{
		Rule: model.NotFound, Summary: fmt.Sprintf("%d %ss are named %q", matches, kind, wanted),
		Error: fmt.Sprintf("Found %d %ss matching %s", matches, kind, wanted), Fix: "Give the " + kind + " by its id.",
	})
}

func names[T any](items []T, nameOf func(T) string) []string {
	list := make([]string, len(items))
	for i, item := range items {
		list[i] = nameOf(item)
	}
	return list
}

// findFlavor returns nil, having reported why, if the flavor cannot be had.
func (t *target) findFlavor(instance *model.Instance) *cloud.Flavor {
	wanted := flavorName(instance, t.Environment)
	maker := t.check.Follow(instance, wanted.value, flavorType)
	if access := t.check.Follow(instance, wanted.value, flavorAccessType); maker == nil && access != nil {
		maker = t.check.Follow(access, access.After.Get("flavor_id"), flavorType)
	}
	if wanted.byID {
		maker = cmp.Or(maker, t.planned.named(flavorType, "flavor_id", wanted.text()), t.planned.named(flavorType, "id", wanted.text()))
	} else {
		maker = cmp.Or(maker, t.planned.named(flavorType, "name", wanted.text()))
	}
	if flavor := t.planned.flavors[maker]; flavor != nil {
		return flavor
	}
	if maker != nil || wanted.text() == "" {
		t.check.Unknown(model.NoValidHost, instance, wanted.argument)
		// Accepting that hosts go unchecked must not waive the quota too.
		t.check.Unknown(model.QuotaExceeded, instance, wanted.argument)
		return nil
	}
	if !t.readable(t.Flavors, model.QuotaExceeded, "the flavors", instance) {
		return nil
	}
	matches := t.listedFlavors(wanted)
	switch {
	case len(matches) == 1:
		return matches[0]
	case len(matches) > 1:
		t.ambiguous(instance, "flavor", wanted.text(), len(matches))
	case len(t.planned.byType[flavorAccessType]) > 0 || t.Admin && wanted.byID:
		t.check.Unchecked(model.QuotaExceeded, fmt.Sprintf("flavor %q is not open to the project yet, so its size is not known", wanted.text()),
			"grant the access first, then check again", instance)
	default:
		t.missing(instance, "flavor", flavorType, wanted.text(), "Unable to find flavor with name "+wanted.text(),
			names(t.Flavors.Data, func(f cloud.Flavor) string { return f.Name }))
	}
	return nil
}

func (t *target) listedFlavors(wanted name) []*cloud.Flavor {
	if t.flavorsByName == nil {
		t.flavorsByName = map[string][]*cloud.Flavor{}
		for i := range t.Flavors.Data {
			flavor := &t.Flavors.Data[i]
			for _, key := range []string{"id:" + flavor.ID, "name:" + flavor.Name} {
				t.flavorsByName[key] = append(t.flavorsByName[key], flavor)
			}
		}
	}
	if wanted.byID {
		return t.flavorsByName["id:"+wanted.text()]
	}
	return t.flavorsByName["name:"+wanted.text()]
}

// findImage returns nil, having reported why, if the image cannot be had.
func (t *target) findImage(instance *model.Instance, wanted name) *cloud.Image {
	maker := t.check.Follow(instance, wanted.value, imageType)
	if maker == nil && !wanted.byID {
		maker = t.planned.named(imageType, "name", wanted.text())
	}
	if maker != nil {
		for _, argument := range []string{"min_disk_gb", "min_ram_mb", "properties"} {
			if anyPending(maker.After.Get(argument)) {
				t.check.Unknown(model.ImageFlavorMismatch, maker, argument)
			}
		}
		return t.planned.images[maker]
	}
	if wanted.text() == "" {
		t.check.Unknown(model.ImageFlavorMismatch, instance, wanted.argument)
		return nil
	}
	found := t.Images[wanted.imageKey()]
	if !found.OK() {
		t.readable(found, model.ImageFlavorMismatch, fmt.Sprintf("image %q", wanted.text()), instance)
		return nil
	}
	switch {
	case len(found.Data) == 0:
		t.missing(instance, "image", imageType, wanted.text(), "Unable to find image with name "+wanted.text(), nil)
	case len(found.Data) > 1:
		t.ambiguous(instance, "image", wanted.text(), len(found.Data))
	default:
		return &found.Data[0]
	}
	return nil
}

// findVolumeType looks a type up by name or id. With neither it finds the default.
func (t *target) findVolumeType(instance *model.Instance, wanted plan.Value) *cloud.VolumeType {
	maker := cmp.Or(t.check.Follow(instance, wanted, volumeTypeType), t.planned.named(volumeTypeType, "name", wanted.Text()))
	if maker != nil {
		return t.planned.types[maker]
	}
	if wanted.Pending() {
		t.check.Unknown(model.QuotaExceeded, instance, "volume_type")
		return nil
	}
	if !t.readable(t.VolumeTypes, model.QuotaExceeded, "the volume types", instance) {
		return nil
	}
	if found := t.listedVolumeType(wanted.Text()); found != nil {
		return found
	}
	if wanted.Unset() {
		t.check.Unchecked(model.QuotaExceeded, "the default volume type could not be told", "set volume_type", instance)
	} else {
		t.missing(instance, "volume type", volumeTypeType, wanted.Text(), fmt.Sprintf("Volume type with name %s could not be found.", wanted.Text()),
			names(t.VolumeTypes.Data, func(v cloud.VolumeType) string { return v.Name }))
	}
	return nil
}

func (t *target) listedVolumeType(wanted string) *cloud.VolumeType {
	for i, kind := range t.VolumeTypes.Data {
		if wanted == "" && kind.Default || wanted != "" && (kind.Name == wanted || kind.ID == wanted) {
			return &t.VolumeTypes.Data[i]
		}
	}
	return nil
}

// hasComputeZone is true too if the zones could not be read.
func (t *target) hasComputeZone(instance *model.Instance, zone string) bool {
	if t.planned.named(aggregateType, "zone", zone) != nil || !t.readable(t.ComputeZones, model.NotFound, "the compute zones", instance) ||
		slices.Contains(t.ComputeZones.Data, zone) {
		return true
	}
	t.missing(instance, "availability zone", aggregateType, zone, "The requested availability zone is not available", t.ComputeZones.Data)
	return false
}

// hasVolumeZone is true too if the zones could not be read.
func (t *target) hasVolumeZone(instance *model.Instance, zone string) bool {
	if !t.readable(t.VolumeZones, model.NotFound, "the volume zones", instance) || slices.Contains(t.VolumeZones.Data, zone) {
		return true
	}
	t.check.Assume("Cinder refuses a zone that it does not know, as allow_availability_zone_fallback is off by default")
	t.missing(instance, "volume zone", "", zone, fmt.Sprintf("Availability zone '%s' is invalid.", zone), t.VolumeZones.Data)
	return false
}

func (t *target) checkKeyPair(instance *model.Instance) {
	wanted := instance.After.Get("key_pair")
	if wanted.Pending() && len(instance.Candidates(wanted, keyPairType)) == 0 {
		t.check.Unknown(model.NotFound, instance, "key_pair")
	}
	if wanted.Text() == "" || t.planned.named(keyPairType, "name", wanted.Text()) != nil {
		return
	}
	if t.readable(t.KeyPairs, model.NotFound, "the key pairs", instance) && !slices.Contains(t.KeyPairs.Data, wanted.Text()) {
		t.missing(instance, "key pair", keyPairType, wanted.Text(), "Invalid key_name provided.", t.KeyPairs.Data)
	}
}
