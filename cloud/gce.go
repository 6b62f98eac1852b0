package cloud

// GCE is what was read from one Compute Engine target.
type GCE struct{}

// GCEQuery asks for sections of one Compute Engine target.
type GCEQuery struct{}
