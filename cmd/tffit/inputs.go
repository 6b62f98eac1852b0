package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/tffit/tffit/plan"
)

// loadPlans reads every input before any cloud is asked, so that a bad one
// costs no login.
func loadPlans(ctx context.Context, paths []string, terraform *terraformFlags) ([]*plan.Plan, error) {
	if at := slices.Index(paths, "-"); at >= 0 && slices.Contains(paths[at+1:], "-") {
		return nil, errors.New("standard input can be read only once; give the other plans as files")
	}
	options := terraform.loadOptions()
	inherited, err := inheritedVariables()
	if err != nil {
		return nil, err
	}
	options.Variables = slices.Concat(inherited, options.Variables)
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

// inheritedVariables are those that the engine would put before the typed ones.
func inheritedVariables() (variables []plan.Variable, err error) {
	flags, err := argsFromEnvironment("plan")
	for _, flag := range flags {
		switch name, value, _ := strings.Cut(flag.value, "="); flag.name {
		case "var":
			variables = append(variables, plan.Variable{Name: name, Value: value})
		case "var-file":
			variables = append(variables, plan.Variable{File: flag.value})
		}
	}
	return variables, err
}
