// Package kube judges Kubernetes objects, whether they come from a provider's
// resources, from a chart or from plain YAML.
//
// A target lays the plan's objects over the cluster's, works out the pods and
// claims that they bring, and hands those to the rules, each in a file of its own.
package kube

import (
	"slices"

	"github.com/tffit/tffit/preflight/internal/model"
)

// Cloud is Kubernetes.
var Cloud = model.Cloud{
	Name: "kubernetes", Title: "Kubernetes",
	Rules: []model.Rule{
		podUnschedulable, nodeAllocatableMissing, daemonSetGap, quotaExceeded, claimUnbound, volumeZoneMismatch,
		volumeNotAvailable, multiAttachConflict, attachmentLimit, notFound, nameInUse, notModelled,
	},
	Judges: judges,
	Needs:  needs,
	Check: func(c *model.Check) {
		check(c, nil)
		for _, finding := range c.Findings {
			// Advice on shortages is about counts and -target, which YAML does not have.
			if len(finding.About) > 0 && !slices.ContainsFunc(finding.About, func(i *model.Instance) bool { return !isYAML(i) }) {
				finding.Cause = model.Mistake
			}
		}
	},
}

func judges(resourceType string) bool {
	return kindOfResource(resourceType) != "" || holdsManifests(resourceType)
}

var notModelled = model.Rule{Name: model.NotModelled, Doc: `
A helm_release is judged only if the plan holds its manifest, which takes the
provider's manifest experiment. Otherwise pipe "helm template" to "tffit check -".
A pod with a scheduler of its own, scheduling gates or resource claims is not
placed. Nor are those of an unknown kind that has a pod template, such as an Argo
Rollout. Objects of other kinds are passed over.`}

// check judges the plans, with a trial patch laid over one object if it is not nil.
func check(c *model.Check, trial *patch) {
	for _, t := range targets(c, trial) {
		if !t.reachable() {
			continue
		}
		t.readWorkloads()
		t.readClaims()

		t.checkNames()
		t.checkQuotas()
		t.checkClaims()
		t.checkDisks()
		t.checkPods()
	}
}
