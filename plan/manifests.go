package plan

// fromManifests reads Kubernetes YAML as a plan that applies each object. It
// reports false if the input is something else.
func fromManifests(name string, data []byte) (p *Plan, isYAML bool, err error) {
	return nil, false, nil
}
