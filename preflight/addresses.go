package preflight

import (
	"fmt"
	"slices"

	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight/internal/apply"
)

func sortedAddresses(instances []*apply.Instance) []plan.Address {
	addresses := make([]plan.Address, len(instances))
	for i, instance := range instances {
		addresses[i] = instance.Address
	}
	slices.SortFunc(addresses, plan.Address.Compare)
	return slices.Compact(addresses)
}

// resourcesOf returns the instances' addresses without their keys, each once.
func resourcesOf(instances []*apply.Instance) []string {
	resources := []string{}
	var last plan.Address
	for _, address := range sortedAddresses(instances) {
		if address.Resource() != last {
			last = address.Resource()
			resources = append(resources, last.String())
		}
	}
	return resources
}

// grouped writes runs of instances as worker[0..9], and many keys as a count.
func grouped(instances []*apply.Instance) []string {
	groups := []string{}
	rest := sortedAddresses(instances)
	for len(rest) > 0 {
		first := rest[0]
		start, counted := first.Index()
		length := runLength(rest)
		switch {
		case length == 1:
			groups = append(groups, first.String())
		case counted:
			groups = append(groups, fmt.Sprintf("%s[%d..%d]", first.Resource(), start, start+length-1))
		default:
			groups = append(groups, fmt.Sprintf("%s[%d keys]", first.Resource(), length))
		}
		rest = rest[length:]
	}
	return groups
}

// runLength counts the leading addresses that are of one resource and skip no index.
func runLength(addresses []plan.Address) int {
	start, counted := addresses[0].Index()
	for i, address := range addresses {
		index, _ := address.Index()
		if address.Resource() != addresses[0].Resource() || counted && index != start+i {
			return i
		}
	}
	return len(addresses)
}
