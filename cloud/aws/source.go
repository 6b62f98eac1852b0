// Package aws reads AWS, and never writes to it.
package aws

import (
	"context"

	"github.com/tffit/tffit/cloud"
)

// A Source is a cloud.Source for AWS. The zero value is ready for use.
type Source struct {
	// Progress, if not nil, is told in a few words what is being read.
	Progress func(string)
}

// Read implements cloud.Source.
func (s *Source) Read(context.Context, cloud.Query, *cloud.Snapshot) error { return nil }
