package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// didYouMean names the nearest of the names, or returns otherwise if none is near.
func didYouMean(typed string, names []string, otherwise string) string {
	name := nearest(typed, names)
	if name == "" {
		return otherwise
	}
	return fmt.Sprintf("did you mean %s?", name)
}

// nearest returns "" if no name is near.
func nearest(typed string, names []string) string {
	best := ""
	least := max(3, len(typed)/3+1)
	for _, name := range names {
		distance := levenshtein.Distance(typed, name, nil)
		if len(typed) > 3 && strings.Contains(name, strings.TrimLeft(typed, "-")) {
			distance = min(distance, 1)
		}
		if distance < least {
			best = name
			least = distance
		}
	}
	return best
}

func seeHelp(command *cobra.Command) string {
	return fmt.Sprintf("see `%s --help`", command.CommandPath())
}

func explainFlagError(command *cobra.Command, err error) error {
	var invalid *pflag.InvalidValueError
	if errors.As(err, &invalid) {
		// pflag's own message repeats the value, which for -var may be a secret.
		return fmt.Errorf("--%s: %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	var unknown *pflag.NotExistError
	if !errors.As(err, &unknown) {
		return fmt.Errorf("%w; %s", err, seeHelp(command))
	}
	typed := "--" + unknown.GetSpecifiedName()
	if letters := unknown.GetSpecifiedShortnames(); letters != "" {
		typed, _, _ = strings.Cut("-"+letters, "=")
	}
	var names []string
	command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	return fmt.Errorf("unknown flag %s; %s", typed, didYouMean(typed, names, seeHelp(command)))
}
