// Package aws judges AWS resources.
package aws

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is AWS.
var Cloud = model.Cloud{
	Name: "aws", Title: "AWS",
	Judges: func(string) bool { return false },
	Needs:  func(*model.Apply, *cloud.Snapshot, *cloud.Query) {},
	Check:  func(*model.Check) {},
}
