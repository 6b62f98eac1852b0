package main

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// An apply is what the user would run after the check. Suggested commands are variants of it.
type apply struct {
	engine, chdir string
	// args stand in every command, and scope in those that have no targets of their own.
	args, scope []string
	// parallelism is zero unless it was given to tffit.
	parallelism int
}

func (g *gate) applyOf(command *cobra.Command) apply {
	return apply{
		engine: g.engine, chdir: command.Flag("chdir").Value.String(),
		args: g.terraform.variables, parallelism: g.terraform.parallelism,
	}
}

func (a apply) options() (preflight.Options, error) {
	options := preflight.Options{Engine: a.engine, Chdir: a.chdir, Args: a.args, Parallelism: a.parallelism}
	if a.parallelism > 0 {
		return options, nil
	}
	inherited, err := argsFromEnvironment("apply")
	if text, given := inherited.last("parallelism"); given {
		if options.Parallelism, err = strconv.Atoi(text); err != nil || options.Parallelism < 1 {
			err = fmt.Errorf("TF_CLI_ARGS or TF_CLI_ARGS_apply: -parallelism=%s is not a count; give a whole number, 1 or more", text)
		}
	}
	return options, err
}

var applyCommand = regexp.MustCompile(`^('[^']*'|\S+)( '-chdir=[^']*'| -chdir=\S+)? apply( |$)`)

// completeCommands makes the suggested applies run as they were checked.
func (a apply) completeCommands(result *report.Report, withheld []string) {
	suggested := false
	complete := func(command *string, targeted bool) {
		if !applyCommand.MatchString(*command) {
			return
		}
		suggested = true
		for _, arg := range a.scope {
			if !targeted {
				*command += " " + shell.Word(arg)
			}
		}
	}
	for i := range result.Suggestions {
		suggestion := &result.Suggestions[i]
		if len(suggestion.Steps) == 0 && a.parallelism > 0 && applyCommand.MatchString(suggestion.Command) &&
			!strings.Contains(suggestion.Command, " -parallelism=") {
			suggestion.Command += fmt.Sprintf(" -parallelism=%d", a.parallelism)
		}
		complete(&suggestion.Command, false)
		for j := range suggestion.Steps {
			complete(&suggestion.Steps[j].Command, len(suggestion.Steps[j].Targets) > 0)
		}
	}
	if suggested && len(withheld) > 0 {
		result.Advice = append(result.Advice, fmt.Sprintf(
			"The commands leave out each -var that may be secret (%s). Add them again, or set TF_VAR_%s.", strings.Join(withheld, ", "), withheld[0]))
	}
}
