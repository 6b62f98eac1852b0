// Package cloud describes what tffit knows about a cloud, as plain data.
//
// A [Query] says what a plan needs to know, a [Source] reads it, and a
// [Snapshot] holds the answers. Rules see only the snapshot, so a live check
// and a check from a file run the same code. This package imports no SDK; its
// subpackages hold one Source each.
package cloud
