// Package plan reads what an apply will do. It knows Terraform and OpenTofu,
// and no cloud.
//
// A [Plan] is a list of [Change] values, one for each resource instance. What
// is not known before the apply stays unknown: such a [Value] carries a [Link]
// to each instance that it may come from, and nothing is ever made up.
package plan
