package cloud

// Kubernetes is what was read from one Kubernetes target.
type Kubernetes struct{}

// KubernetesQuery asks for sections of one Kubernetes target.
type KubernetesQuery struct{}
