// Package kube judges Kubernetes resources.
package kube

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is Kubernetes.
var Cloud = model.Cloud{
	Name: "kubernetes", Title: "Kubernetes",
	Judges: func(string) bool { return false },
	Needs:  func(*model.Apply, *cloud.Snapshot, *cloud.Query) {},
	Check:  func(*model.Check) {},
}
