package cinder

import (
	"fmt"

	"github.com/tffit/tffit/preflight/internal/openstack/extraspecs"
	"github.com/tffit/tffit/preflight/internal/words"
)

// A refusal is a reason for ruling a pool out that needs no detail.
type refusal string

func (r refusal) String() string { return string(r) }

const (
	serviceDisabled refusal = "service disabled"
	awayFromSource  refusal = "away from the source"
)

// outsideZones is the refusal of a pool in none of these zones, which commas part.
type outsideZones string

func (z outsideZones) String() string {
	return "outside zone " + words.List(extraspecs.SplitList(string(z)))
}

type lacksCapability struct{ key, spec string }

func (c lacksCapability) String() string { return fmt.Sprintf("without %s=%s", c.key, c.spec) }
