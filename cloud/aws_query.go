package cloud

import (
	"net/url"
	"slices"
)

// An AWSSelector is a provider block and a region, as a configuration names them.
type AWSSelector struct {
	Alias string `json:"alias,omitempty"`
	// Login is a digest of the block's profile, key id, roles and endpoints.
	Login string `json:"login,omitempty"`
	// Region is empty for the default one.
	Region string `json:"region,omitempty"`
	// Optional means that a missing or bad login leaves the sections unread and
	// is no error, and that the metadata service is not asked for one.
	Optional bool `json:"optional,omitempty"`
}

// An AWSQuery asks for sections of one target. Its lists hold the keys of the
// maps of the same names in AWS.
type AWSQuery struct {
	Selector AWSSelector
	// Login holds the provider block's arguments, secrets included, under paths
	// such as "profile" and "assume_role.0.role_arn".
	Login map[string]string

	Volumes, Instances, InstanceTypes, Images, Subnets []string
	Snapshots, Interfaces, Templates, Offerings        []string
	Quotas                                             []string
	Searches                                           []AWSSearch
	Zones, Storage, Running, Reserved                  bool
}

// An AWSSearch is the question of a data source. What it finds is stored by id.
type AWSSearch struct {
	// Kind is "image", "subnet", "volume", "instance" or "zone". Zones are found
	// by name. Of the others two at most are kept, and of images the newest first.
	Kind    string
	Filters map[string][]string
	// Owners narrows a search for images.
	Owners []string
}

// Key names the search in AWS.Searches.
func (s AWSSearch) Key() string {
	return s.Kind + "?" + url.Values(s.Filters).Encode() + "#" + url.Values{"owner": s.Owners}.Encode()
}

// FindAWS returns the target that answers the selector, or nil.
func (s *Snapshot) FindAWS(selector AWSSelector) *AWS {
	for _, target := range s.AWS {
		if slices.Contains(target.Selectors, selector) {
			return target
		}
	}
	return nil
}

// AskAWSVolume adds an optional question about an EBS volume, through the
// environment's login. An empty region stands for the default one.
func (q *Query) AskAWSVolume(region, id string) {
	selector := AWSSelector{Region: region, Optional: true}
	at := slices.IndexFunc(q.AWS, func(asked AWSQuery) bool { return asked.Selector == selector })
	if at < 0 {
		at, q.AWS = len(q.AWS), append(q.AWS, AWSQuery{Selector: selector})
	}
	if !slices.Contains(q.AWS[at].Volumes, id) {
		q.AWS[at].Volumes = append(q.AWS[at].Volumes, id)
	}
}

// FindAWSVolume returns the answer to AskAWSVolume, or the volume if any other
// login found it. A section that is read and holds nil means only that this
// account and region have no such volume.
func (s *Snapshot) FindAWSVolume(region, id string) Section[*AWSVolume] {
	for _, target := range s.AWS {
		if section := target.Volumes[id]; section.OK() && section.Data != nil {
			return section
		}
	}
	if target := s.FindAWS(AWSSelector{Region: region, Optional: true}); target != nil {
		return target.Volumes[id]
	}
	return Section[*AWSVolume]{}
}
