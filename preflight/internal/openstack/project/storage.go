package project

import (
	"slices"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/rule"
)

// Volumes returns the project's own.
func (p *Project) Volumes() rule.Fact[[]cloud.Volume] {
	p.Query.Volumes = true
	return read(p, p.saved.Volumes, "the volumes", askMember)
}

// Volume returns nil if the project has none with this id.
func (p *Project) Volume(id string) rule.Fact[*cloud.Volume] {
	return rule.Map(p.Volumes(), func(volumes []cloud.Volume) *cloud.Volume {
		if p.volumesByID == nil {
			p.volumesByID = indexed(volumes, func(v *cloud.Volume) string { return v.ID })
		}
		return p.volumesByID[id]
	})
}

// ImageOf returns the image whose properties a volume carries, or nil if it has none.
func (p *Project) ImageOf(volume *cloud.Volume) rule.Fact[*cloud.Image] {
	return read(p, volume.Image, "the image properties of a boot volume", askMember)
}

// VolumeSnapshots returns the project's own.
func (p *Project) VolumeSnapshots() rule.Fact[[]cloud.VolumeSnapshot] {
	p.Query.VolumeSnapshots = true
	return read(p, p.saved.VolumeSnapshots, "the volume snapshots", askMember)
}

// VolumeTypes returns those that the project may use.
func (p *Project) VolumeTypes() rule.Fact[[]cloud.VolumeType] {
	p.Query.VolumeTypes = true
	return read(p, p.saved.VolumeTypes, "the volume types", askMember)
}

// DefaultVolumeType returns the type of a volume that names none.
func (p *Project) DefaultVolumeType() rule.Fact[*cloud.VolumeType] {
	return rule.Then(p.VolumeTypes(), func(types []cloud.VolumeType) rule.Fact[*cloud.VolumeType] {
		at := slices.IndexFunc(types, func(t cloud.VolumeType) bool { return t.Default })
		if at < 0 {
			return rule.Unknown[*cloud.VolumeType](noDefaultType)
		}
		return rule.Known(&types[at])
	})
}

// TypeOf returns an existing volume's type. One that is no longer listed has only
// its name.
func (p *Project) TypeOf(volume *cloud.Volume) *cloud.VolumeType {
	types, _ := p.VolumeTypes().Get(rule.Aside)
	for i, listed := range types {
		if listed.Name == volume.Type || listed.ID == volume.Type && listed.ID != "" {
			return &types[i]
		}
	}
	return &cloud.VolumeType{Name: volume.Type, SpecsHidden: true}
}

// VolumeZones returns the zones that Cinder accepts.
func (p *Project) VolumeZones() rule.Fact[[]string] {
	p.Query.VolumeZones = true
	return read(p, p.saved.VolumeZones, "the volume zones", askMember)
}

// Pools returns the region's storage capacity.
func (p *Project) Pools() rule.Fact[[]cloud.Pool] {
	p.Query.Pools = true
	return read(p, p.saved.Pools, "storage pools", askOperator)
}

// VolumeMessages returns Cinder's newest message about each volume, by its id.
func (p *Project) VolumeMessages() rule.Fact[map[string]cloud.VolumeMessage] {
	p.Query.History = true
	return read(p, p.saved.VolumeMessages, "Cinder's messages", askMember)
}
