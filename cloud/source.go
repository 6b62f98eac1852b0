package cloud

import "context"

// A Query lists what to read. It may hold logins, so it is never stored.
type Query struct {
	OpenStack  []OpenStackQuery
	AWS        []AWSQuery
	GCE        []GCEQuery
	Kubernetes []KubernetesQuery
}

// A Source reads one kind of cloud, and never writes to it.
type Source interface {
	// Read adds to the snapshot what the query asks of this kind of cloud and
	// the snapshot lacks. It touches only its own cloud's field, so sources
	// run at once. With nothing to read it builds no client.
	//
	// A refused or failed call is recorded in its Section. An error means that
	// the cloud could not be used at all: a bad login, or no answer.
	Read(ctx context.Context, query Query, into *Snapshot) error
}
