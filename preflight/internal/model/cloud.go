package model

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
)

// A Cloud is all that preflight knows of one kind of cloud.
type Cloud struct {
	// Name is as in report.Target.Cloud.
	Name string
	// Title is how the cloud spells its name.
	Title string
	Rules []Rule
	// Judges reports whether resources of this type can consume anything.
	Judges func(resourceType string) bool
	// Needs adds what Check will look at to the query. It is asked again with
	// what was read, until the query stops growing.
	Needs func(apply *Apply, known *cloud.Snapshot, query *cloud.Query)
	// Answer, if not nil, gives the attributes of a data source from the
	// snapshot. It reports false if the snapshot does not settle them.
	Answer func(snapshot *cloud.Snapshot, read *plan.Change) (map[string]any, bool)
	Check  func(check *Check)
}

// A Rule is the help text of a kind of finding on one cloud.
type Rule struct {
	Name string
	// Doc is plain text, wrapped at 76 columns.
	Doc string
}

// The rules. Several clouds may report the same one.
const (
	NoValidHost            = "no-valid-host"
	QuotaExceeded          = "quota-exceeded"
	AddressExhausted       = "address-exhausted"
	PortInUse              = "port-in-use"
	VolumeNotAvailable     = "volume-not-available"
	MultiAttachConflict    = "multi-attach-conflict"
	VolumeZoneMismatch     = "volume-zone-mismatch"
	NoValidBackend         = "no-valid-backend"
	ImageFlavorMismatch    = "image-flavor-mismatch"
	NotFound               = "not-found"
	AttachmentLimit        = "attachment-limit"
	DeviceInUse            = "device-in-use"
	TypeNotOffered         = "type-not-offered"
	InvalidVolume          = "invalid-volume"
	NameInUse              = "name-in-use"
	PodUnschedulable       = "pod-unschedulable"
	DaemonSetGap           = "daemonset-gap"
	NodeAllocatableMissing = "node-allocatable-missing"
	ClaimUnbound           = "claim-unbound"
	NotModelled            = "not-modelled"
	PlanIncomplete         = "plan-incomplete"
	StaleSnapshot          = "stale-snapshot"
)

// Summaries has one line for each rule.
var Summaries = map[string]string{
	NoValidHost:            "a server finds no host with room that accepts it",
	QuotaExceeded:          "the plan goes over a quota, at its end or at its peak",
	AddressExhausted:       "a subnet or floating pool runs out of addresses",
	PortInUse:              "a port or fixed address is already taken",
	VolumeNotAvailable:     "a volume is not in a state to be attached or changed",
	MultiAttachConflict:    "this configuration attaches a volume more than it may",
	VolumeZoneMismatch:     "a volume and its user are in different zones",
	NoValidBackend:         "a volume finds no storage pool with room",
	ImageFlavorMismatch:    "an image does not fit its flavor or volume",
	NotFound:               "something that the plan names does not exist",
	AttachmentLimit:        "a machine would have more disks than it can take",
	DeviceInUse:            "a device name is used twice on one machine",
	TypeNotOffered:         "a zone does not offer a machine or disk type",
	InvalidVolume:          "a volume's size, speed or options are outside its type's limits",
	NameInUse:              "a new disk, machine or Kubernetes object has the name of another",
	PodUnschedulable:       "a pod finds no node with room that accepts it",
	DaemonSetGap:           "a pod needs a DaemonSet that will not run on its node",
	NodeAllocatableMissing: "a node reports none of a resource that a pod requests",
	ClaimUnbound:           "a PersistentVolumeClaim will not bind",
	NotModelled:            "a resource consumes capacity in ways tffit cannot see",
	PlanIncomplete:         "a part of the apply could not be worked out",
	StaleSnapshot:          "the snapshot is older than --max-age",
}
