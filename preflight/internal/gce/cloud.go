// Package gce has the rules for the Compute Engine resources of the Google providers.
//
// Its files refer one way. compute.go gives the snapshot as facts, and records each
// look-up as a question. The files named demand*.go work out from those the disks,
// machines and attachments that the plans ask for. Each rule reads that, in a file of
// its own.
package gce

import "github.com/tffit/tffit/preflight/internal/rule"

// A Rule is a rule on Compute Engine.
type Rule = rule.Rule[*demand]

var rules = []Rule{
	quotaExceeded,
	volumeNotAvailable,
	multiAttachConflict,
	volumeZoneMismatch,
	attachmentLimit,
	deviceInUse,
	nameInUse,
	invalidVolume,
	typeNotOffered,
	notFound,
	notModelled,
	planIncomplete,
}

// Cloud is Compute Engine.
var Cloud = rule.Cloud{
	Name:   "gce",
	Title:  "Compute Engine",
	Rules:  rule.Texts(rules),
	Role:   roleOf,
	Answer: answer,
	Check:  check,
}

func check(c *rule.Check) {
	asked := newDemand(c)
	rule.Run(c, rules, asked)
	askForDataSources(asked.compute, c.Apply)
	asked.addQueries(&c.Query)
}
