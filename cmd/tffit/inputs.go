package main

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tffit/tffit/plan"
)

// loadPlans reads every input before any cloud is asked, so that a bad one
// costs no login.
func loadPlans(ctx context.Context, paths []string, terraform *terraformFlags) ([]*plan.Plan, error) {
	if at := slices.Index(paths, "-"); at >= 0 && slices.Contains(paths[at+1:], "-") {
		return nil, errors.New("standard input can be read only once; give the other plans as files")
	}
	options := terraform.loadOptions()
	var plans []*plan.Plan
	for _, path := range paths {
		loaded, err := plan.LoadContext(ctx, path, options)
		if err != nil {
			return nil, err
		}
		plans = append(plans, loaded)
	}
	return plans, nil
}

func (f *terraformFlags) loadOptions() plan.Options {
	options := f.reading
	options.FindConfig = true
	if engine := f.flags.Lookup("engine"); engine != nil && engine.Value.String() != "" {
		// One that is not installed still settles which files are HCL.
		_, path, _ := findEngine(engine.Value.String())
		options.Engine = cmp.Or(path, engine.Value.String())
	}
	return options
}
