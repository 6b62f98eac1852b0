package apply

import (
	"slices"

	"github.com/tffit/tffit/plan"
)

// siblings indexes the instances of one plan.
type siblings struct {
	byAddress map[plan.Address]*Instance
	byBlock   map[string]*[]*Instance
}

func (s *siblings) peersOf(address plan.Address) *[]*Instance {
	block := address.Block()
	if s.byBlock[block] == nil {
		s.byBlock[block] = new([]*Instance)
	}
	return s.byBlock[block]
}

// Source returns the managed instance of these types that an unknown value of
// this instance surely comes from, or nil. A link that was only guessed is not
// believed.
func (i *Instance) Source(value plan.Value, types ...string) *Instance {
	var source *Instance
	for _, link := range value.Links() {
		candidate := i.siblings.byAddress[link.Address]
		if candidate == nil || !candidate.Is(types...) {
			continue
		}
		if source != nil || link.Guessed {
			return nil
		}
		source = candidate
	}
	return source
}

// Candidates returns every managed instance of these types that an unknown value
// of this instance may come from. A guessed link stands for any instance of the
// block that it leads to. The result must not be changed.
func (i *Instance) Candidates(value plan.Value, types ...string) []*Instance {
	var candidates []*Instance
	var guessed []*[]*Instance
	for _, link := range value.Links() {
		candidate := i.siblings.byAddress[link.Address]
		if candidate == nil || !candidate.Is(types...) || slices.Contains(guessed, candidate.peers) {
			continue
		}
		if !link.Guessed {
			candidates = append(candidates, candidate)
			continue
		}
		guessed = append(guessed, candidate.peers)
		if candidates == nil {
			// A thousand attachments share the one list of a thousand volumes.
			candidates = slices.Clip(*candidate.peers)
		} else {
			candidates = append(candidates, *candidate.peers...)
		}
	}
	return candidates
}
