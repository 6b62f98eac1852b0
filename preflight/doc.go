// Package preflight tells whether plans will fit a cloud.
//
// [Gather] reads what the plans need into a snapshot, and [Check] judges them
// against it without any I/O. Advice is proved by checking the changed plan.
package preflight
