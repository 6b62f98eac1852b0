package demand

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/apply"
	"github.com/tffit/tffit/preflight/internal/rule"
)

func (b *builder) findFlavor(instance *apply.Instance) rule.Fact[*cloud.Flavor] {
	wanted := b.idOrName(instance, "flavor")
	maker := b.flavorMaker(wanted)
	if maker != nil {
		return b.Planned.flavors[maker]
	}
	flavors := catalog[cloud.Flavor]{
		noun:     "flavor",
		madeBy:   FlavorType,
		identify: func(f *cloud.Flavor) (id, name string) { return f.ID, f.Name },
		missing:  "Unable to find flavor with name %s",
		absent: func() rule.Reason {
			if len(b.Planned.Of(FlavorAccessType)) > 0 || b.isAdmin() && wanted.byID {
				return flavorNotOpen(wanted.text())
			}
			return nil
		},
	}
	if wanted.text() == "" {
		return flavors.find(b, wanted, b.Flavors())
	}
	return flavors.find(b, wanted, b.Flavors(wanted.text()))
}

// flavorMaker returns the planned flavor that is meant, or nil.
func (b *builder) flavorMaker(wanted name) *apply.Instance {
	maker := wanted.Source(FlavorType)
	access := wanted.Source(FlavorAccessType)
	if maker == nil && access != nil {
		maker = rule.Arg(access, "flavor_id").Source(FlavorType)
	}
	if !wanted.byID {
		return cmp.Or(maker, b.Planned.with(FlavorType, "name", wanted.text()))
	}
	return cmp.Or(
		maker,
		b.Planned.with(FlavorType, "flavor_id", wanted.text()),
		b.Planned.with(FlavorType, "id", wanted.text()),
	)
}

func (b *builder) findImage(wanted name) rule.Fact[*cloud.Image] {
	maker := wanted.Source(ImageType)
	if maker == nil && !wanted.byID {
		maker = b.Planned.with(ImageType, "name", wanted.text())
	}
	if maker != nil {
		return b.Planned.images[maker]
	}
	images := catalog[cloud.Image]{
		noun:   "image",
		madeBy: ImageType,
		// Glance has done the matching, in its own way.
		identify: func(*cloud.Image) (id, name string) { return wanted.text(), wanted.text() },
		missing:  "Unable to find image with name %s",
	}
	return images.find(b, wanted, b.imagesCalled(wanted))
}

// imageIfStillThere is for a server that exists, whose image may be long gone.
func (b *builder) imageIfStillThere(wanted name) rule.Fact[*cloud.Image] {
	if wanted.Unset() {
		return noImage
	}
	return rule.Map(b.imagesCalled(wanted), func(images []cloud.Image) *cloud.Image {
		if len(images) != 1 {
			return nil
		}
		return &images[0]
	})
}

var noImage = rule.Known[*cloud.Image](nil)

func (b *builder) imagesCalled(wanted name) rule.Fact[[]cloud.Image] {
	if wanted.text() == "" {
		return rule.Unknown[[]cloud.Image](wanted.Reason())
	}
	key := cloud.ImageByName(wanted.text())
	if wanted.byID {
		key = cloud.ImageByID(wanted.text())
	}
	return b.Images(key, fmt.Sprintf("image %q", wanted.text()))
}

func (b *builder) requireKeyPair(instance *apply.Instance) {
	wanted := rule.Arg(instance, "key_pair")
	text, given := wanted.Literal()
	planned := len(wanted.NewSources(KeyPairType)) > 0 || b.Planned.with(KeyPairType, "name", text) != nil
	if wanted.Unset() || planned {
		return
	}
	if !given {
		require(b, instance, wanted.Text())
		return
	}
	keyPairs := catalog[string]{noun: "key pair", madeBy: KeyPairType, missing: "Invalid key_name provided: %s"}
	b.findName(keyPairs, wanted, b.KeyPairs(text))
}

// requireComputeZone returns why Nova will refuse the zone, or nil if it may accept it.
func (b *builder) requireComputeZone(instance *apply.Instance, zone string) rule.Reason {
	if b.Planned.with(aggregateType, "zone", zone) != nil {
		return nil
	}
	zones, read := require(b, instance, b.ComputeZones()).Get(rule.Aside)
	if !read || slices.Contains(zones, zone) {
		return nil
	}
	absent := rule.Missing{
		Noun:    "availability zone",
		Name:    zone,
		Choices: zones,
		Error:   "The requested availability zone is not available",
	}
	reason := b.missing(instance, absent, aggregateType)
	require(b, instance, rule.Unknown[string](reason))
	return reason
}
