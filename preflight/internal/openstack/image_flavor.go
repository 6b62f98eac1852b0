package openstack

import (
	"fmt"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

var imageFlavorMismatch = model.Rule{Name: model.ImageFlavorMismatch, Doc: `
Nova refuses a flavor with less memory than the image's min_ram, and a root disk
or boot volume smaller than the image or its min_disk. Only an administrator may
boot a flavor without a root disk from an image. A resize cannot shrink a local
disk, and a copy of a volume or snapshot cannot be smaller than its source.`}

// diskNeeded is the least disk that an image fits on, in GiB.
func diskNeeded(image *cloud.Image) int64 {
	return max(image.MinDiskGB, (max(image.Size, image.VirtualSize)+1<<30-1)>>30)
}

func (t *target) checkImages() {
	for _, s := range t.servers {
		if s.flavor == nil {
			continue
		}
		if summary, seen := t.mismatch(s, s.flavor); summary != "" {
			t.check.Refuse(s.Instance, model.Refusal{
				Rule: model.ImageFlavorMismatch, Summary: summary, Error: seen, Fix: "Choose a larger flavor, or boot from a volume that is large enough.",
			})
		}
	}
}

// mismatch says why the server could not have this flavor, with Nova's own words.
func (t *target) mismatch(s *server, flavor *cloud.Flavor) (summary, seen string) {
	image, local := s.image, !s.volumeBacked
	old, _ := s.oldFlavor()
	switch {
	case local && flavor.DiskGB == 0 && !t.Admin && s.Action.Creates():
		return fmt.Sprintf("flavor %s has no root disk, so it needs a boot volume", flavor.Name),
			"Only volume-backed servers are allowed for flavors with zero disk."
	case s.resized && old != nil && (local && flavor.DiskGB < old.DiskGB || flavor.EphemeralGB < old.EphemeralGB):
		return fmt.Sprintf("a resize to flavor %s would shrink a local disk", flavor.Name), "Resize error: Unable to resize disk down."
	case image == nil:
	case flavor.RAMMB < image.MinRAMMB:
		return fmt.Sprintf("image %q needs %s of memory, and flavor %s has %s", image.Name,
			amountOf(image.MinRAMMB, memory), flavor.Name, amountOf(flavor.RAMMB, memory)), "Flavor's memory is too small for requested image."
	case local && flavor.DiskGB > 0 && flavor.DiskGB < diskNeeded(image):
		return fmt.Sprintf("image %q needs %d GiB of disk, and flavor %s has %d", image.Name, diskNeeded(image), flavor.Name, flavor.DiskGB),
			"Flavor's disk is smaller than the minimum size specified in image metadata."
	case image.Status != "active" && !s.resized:
		return fmt.Sprintf("image %q is %s, not active", image.Name, image.Status), fmt.Sprintf("Image %s is not active.", image.ID)
	}
	return "", ""
}

func (t *target) checkSourceSize(instance *model.Instance, gb int64, from source) {
	needed, what := from.size, "its source"
	if from.image != nil {
		needed, what = diskNeeded(from.image), fmt.Sprintf("image %q", from.image.Name)
	}
	if gb < needed {
		t.check.Refuse(instance, model.Refusal{
			Rule: model.ImageFlavorMismatch, Summary: fmt.Sprintf("a volume of %d GiB is too small for %s, which needs %d", gb, what, needed),
			Error: "Volume is smaller than the minimum size specified in image metadata.", Fix: fmt.Sprintf("Give the volume at least %d GiB.", needed),
		})
	}
}
