package nova

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/words"
)

// A Mismatch is why Nova refuses a flavor for a server, with Nova's own words.
type Mismatch struct{ Summary, Error string }

// DiskNeeded is the least disk that an image fits on, in GiB.
func DiskNeeded(image *cloud.Image) int64 {
	const gib = 1 << 30
	return max(image.MinDiskGB, (max(image.Size, image.VirtualSize)+gib-1)/gib)
}

// LacksRootDisk is nil unless the server would have no root disk, which only an
// administrator may ask for.
func (s Spec) LacksRootDisk() *Mismatch {
	if s.VolumeBacked || s.Flavor.DiskGB > 0 {
		return nil
	}
	return &Mismatch{
		Summary: fmt.Sprintf("flavor %s has no root disk, so it needs a boot volume", s.Flavor.Name),
		Error:   "Only volume-backed servers are allowed for flavors with zero disk.",
	}
}

// ShrinksDisk is nil unless a resize from the old flavor would shrink a local disk.
func (s Spec) ShrinksDisk(old *cloud.Flavor) *Mismatch {
	rootShrinks := !s.VolumeBacked && s.Flavor.DiskGB < old.DiskGB
	if !rootShrinks && s.Flavor.EphemeralGB >= old.EphemeralGB {
		return nil
	}
	return &Mismatch{
		Summary: fmt.Sprintf("a resize to flavor %s would shrink a local disk", s.Flavor.Name),
		Error:   "Resize error: Unable to resize disk down.",
	}
}

// TooSmallForImage is nil unless the image needs more than the flavor has.
func (s Spec) TooSmallForImage() *Mismatch {
	image := s.Image
	flavor := s.Flavor
	switch {
	case image == nil:
		return nil
	case flavor.RAMMB < image.MinRAMMB:
		return &Mismatch{
			Summary: fmt.Sprintf("image %q needs %s of memory, and flavor %s has %s",
				image.Name, words.Amount(image.MinRAMMB, "MiB"), flavor.Name, words.Amount(flavor.RAMMB, "MiB")),
			Error: "Flavor's memory is too small for requested image.",
		}
	case !s.VolumeBacked && flavor.DiskGB > 0 && flavor.DiskGB < DiskNeeded(image):
		return &Mismatch{
			Summary: fmt.Sprintf("image %q needs %d GiB of disk, and flavor %s has %d",
				image.Name, DiskNeeded(image), flavor.Name, flavor.DiskGB),
			Error: "Flavor's disk is smaller than the minimum size specified in image metadata.",
		}
	}
	return nil
}

// SimilarFlavors returns the flavors that may fit where this one does not, nearest
// first. They have at least half its size, and are smaller in some way or may run
// on other hosts.
func SimilarFlavors(flavor *cloud.Flavor, all []cloud.Flavor) []*cloud.Flavor {
	var similar []*cloud.Flavor
	for i, other := range all {
		tooSmall := 2*other.VCPUs < flavor.VCPUs || 2*other.RAMMB < flavor.RAMMB
		smaller := other.VCPUs < flavor.VCPUs || other.RAMMB < flavor.RAMMB ||
			other.DiskGB+other.EphemeralGB < flavor.DiskGB+flavor.EphemeralGB
		hasSpecs := len(other.ExtraSpecs)+len(flavor.ExtraSpecs) > 0
		if other.Name != flavor.Name && !tooSmall && (smaller || hasSpecs) {
			similar = append(similar, &all[i])
		}
	}
	distance := func(f *cloud.Flavor) float64 { return ratio(f.VCPUs, flavor.VCPUs) * ratio(f.RAMMB, flavor.RAMMB) }
	slices.SortStableFunc(similar, func(a, b *cloud.Flavor) int {
		return cmp.Or(
			cmp.Compare(distance(a), distance(b)),
			cmp.Compare(ratio(a.DiskGB, flavor.DiskGB), ratio(b.DiskGB, flavor.DiskGB)),
		)
	})
	return similar
}

// ratio divides the larger of two sizes by the smaller.
func ratio(a, b int64) float64 { return float64(max(a, b, 1)) / float64(max(min(a, b), 1)) }
