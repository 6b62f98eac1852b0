package cloud

// A Network is a Neutron network that the project can see.
type Network struct {
	ID        string   `json:"id"`
	Name      string   `json:"name"`
	ProjectID string   `json:"project_id,omitempty"`
	External  bool     `json:"external,omitempty"`
	Shared    bool     `json:"shared,omitempty"`
	Subnets   []string `json:"subnets,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	// Namesakes counts other projects' private networks of the same name. Only an
	// administrator is shown those, and they are not listed.
	Namesakes int `json:"namesakes,omitempty"`
}

// A Subnet is a Neutron subnet that the project can see.
type Subnet struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	NetworkID string `json:"network_id"`
	CIDR      string `json:"cidr"`
	GatewayIP string `json:"gateway_ip,omitempty"`
	// Pools holds the first and last address of each allocation pool.
	Pools [][2]string `json:"pools,omitempty"`
}

// A Port is one of the project's Neutron ports.
type Port struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitempty"`
	NetworkID   string `json:"network_id"`
	DeviceID    string `json:"device_id,omitempty"`
	DeviceOwner string `json:"device_owner,omitempty"`
	// Addresses maps each fixed address to the id of its subnet.
	Addresses map[string]string `json:"addresses,omitempty"`
}

// A FloatingIP is one of the project's floating addresses.
type FloatingIP struct {
	ID        string `json:"id"`
	Address   string `json:"address"`
	NetworkID string `json:"network_id"`
	PortID    string `json:"port_id,omitempty"`
}

// AddressUse is how full a subnet is, counting every project.
type AddressUse struct {
	NetworkID string `json:"network_id"`
	SubnetID  string `json:"subnet_id"`
	CIDR      string `json:"cidr"`
	// Total counts the allocation pools, capped at 2^40 for IPv6.
	Total int64 `json:"total"`
	// Used counts every address in use, also those outside the pools.
	Used int64 `json:"used"`
}
