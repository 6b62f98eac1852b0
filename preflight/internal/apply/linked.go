package apply

import "github.com/tffit/tffit/plan"

// Linked is Source for the clouds that have not moved to package rule yet.
func (i *Instance) Linked(value plan.Value, types ...string) (target *Instance, guessed bool) {
	for _, link := range value.Links() {
		candidate := i.siblings.byAddress[link.Address]
		if candidate == nil || !candidate.Is(types...) {
			continue
		}
		if target != nil {
			return nil, false
		}
		target, guessed = candidate, link.Guessed
	}
	return target, guessed
}
