package model

import (
	"fmt"

	"github.com/tffit/tffit/cloud"
)

// A Section is any cloud.Section.
type Section interface {
	OK() bool
	Why() string
	State() cloud.Status
}

// RetakeCure is the cure for what a saved snapshot lacks.
const RetakeCure = "take the snapshot again for this plan: tffit snapshot PLAN -o FILE"

// Readable reports whether a section was read, and records the gap if not. What
// completes "... could not be read", and permission is the one that reads it.
func (c *Check) Readable(section Section, rule, what, permission string, about ...*Instance) bool {
	return c.ReadableOr(section, rule, what, "grant the permission "+permission, about...)
}

// ReadableOr is Readable with the cure for a denial spelt out.
func (c *Check) ReadableOr(section Section, rule, what, deniedCure string, about ...*Instance) bool {
	if section.OK() {
		return true
	}
	cure := "mend that, and check again"
	switch section.State() {
	case cloud.NotAsked:
		cure = RetakeCure
	case cloud.Denied:
		cure = deniedCure
	case cloud.Absent:
		cure = "check that the region and the endpoint are right, or accept it with --allow-unchecked " + rule
	}
	c.Unchecked(rule, fmt.Sprintf("%s could not be read: %s", what, section.Why()), cure, about...)
	return false
}
