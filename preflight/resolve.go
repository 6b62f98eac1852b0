package preflight

import (
	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/plan"
)

// resolve returns the plans with the data sources that the snapshot settles.
func resolve(plans []*plan.Plan, snapshot *cloud.Snapshot) ([]*plan.Plan, error) {
	answer := func(read *plan.Change) (map[string]any, bool) {
		for _, kind := range clouds {
			if kind.Answer == nil {
				continue
			}
			if attributes, settled := kind.Answer(snapshot, read); settled {
				return attributes, true
			}
		}
		return nil, false
	}
	resolved := make([]*plan.Plan, len(plans))
	for i, p := range plans {
		var err error
		if resolved[i], err = p.Resolve(answer); err != nil {
			return nil, err
		}
	}
	return resolved, nil
}
