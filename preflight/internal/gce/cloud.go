// Package gce judges Compute Engine resources.
package gce

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is Compute Engine.
var Cloud = model.Cloud{
	Name: "gce", Title: "Compute Engine",
	Judges: func(string) bool { return false },
	Needs:  func(*model.Apply, *cloud.Snapshot, *cloud.Query) {},
	Check:  func(*model.Check) {},
}
