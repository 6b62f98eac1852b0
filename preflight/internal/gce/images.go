package gce

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/model"
)

// publishers has the projects in which the provider looks for an image that is
// given by a bare name with this word in it.
var publishers = [][2]string{
	{"fedora-coreos", "fedora-coreos-cloud"},
	{"windows-sql", "windows-sql-cloud"}, {"windows", "windows-cloud"}, {"centos", "centos-cloud"}, {"coreos", "coreos-cloud"},
	{"debian", "debian-cloud"}, {"opensuse", "opensuse-cloud"}, {"rhel", "rhel-cloud"}, {"rocky-linux", "rocky-linux-cloud"},
	{"sles", "suse-cloud"}, {"ubuntu", "ubuntu-os-cloud"},
}

// imagePaths returns where the provider looks for an image or a snapshot, in its order.
func imagePaths(text, project string) (paths []string) {
	if before, after, found := strings.Cut(text, "global/"); found {
		return []string{parseLink(before+"global/x/x", "", place{project: project}).global().path() + "/global/" + after}
	}
	projects, kinds := []string{project}, []string{"images/", "images/family/"}
	if at := slices.IndexFunc(publishers, func(p [2]string) bool { return strings.Contains(text, p[0]) }); at >= 0 {
		projects = append(projects, publishers[at][1])
	}
	if owner, _, found := strings.Cut(text, "/"); owner == "family" && found {
		kinds = kinds[1:]
	} else if found {
		projects = []string{owner}
	}
	for _, kind := range kinds {
		for _, project := range projects {
			paths = append(paths, "projects/"+project+"/global/"+kind+nameOf(text))
		}
	}
	return paths
}

// origin returns the image or snapshot that a disk is made from, as imagePaths reads it.
func origin(image, snapshot plan.Value) string {
	if text := snapshot.Text(); text != "" && !strings.Contains(text, "/") {
		return "global/snapshots/" + text
	}
	return cmp.Or(snapshot.Text(), image.Text())
}

// imageSize returns the size of a disk that leaves it to its image, or zero after
// reporting why that cannot be told.
func (e *estate) imageSize(instance *model.Instance, image, project string) int64 {
	if image == "" {
		e.check.Unchecked(model.QuotaExceeded, "the size of a disk of "+instance.Address.Resource().String()+" is not known before the apply",
			"set the disk's size", instance)
		return 0
	}
	var candidates []cloud.Section[*cloud.GCEImage]
	for _, path := range imagePaths(image, project) {
		candidates = append(candidates, lookUp(e, instance, path, onImages))
	}
	for _, found := range candidates {
		if !e.check.Readable(found, model.QuotaExceeded, "the size of "+image,
			"compute.images.get, compute.images.getFromFamily or compute.snapshots.get", instance) {
			return 0
		}
		if found.Data != nil {
			if found.Data.DiskSizeGB == 0 {
				return e.imageSize(instance, "", project)
			}
			return found.Data.DiskSizeGB
		}
	}
	if slices.ContainsFunc(e.check.Instances, func(other *model.Instance) bool {
		return other.Action.Creates() && other.Is(imageTypes...)
	}) {
		return e.imageSize(instance, "", project)
	}
	e.missing(instance, "an image", "There is no image, family or snapshot "+image+".")
	return 0
}
