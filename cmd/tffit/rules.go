package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/cmd/tffit/internal/render"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

func newRulesCommand(ui *terminal) *cobra.Command {
	var format render.Format
	command := &cobra.Command{
		Use:   "rules [RULE]",
		Short: "List the rules, or explain one",
		Example: `  tffit rules
  tffit rules no-valid-host`,
		Args:      atMostArgs(1),
		ValidArgs: ruleNames(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return ui.result(func(w io.Writer) error { return format.Rules(w, preflight.Rules(), ui.look()) })
			}
			rule, err := findRule(args[0])
			if err != nil {
				return err
			}
			return ui.result(func(w io.Writer) error { return format.Rule(w, rule, ui.look()) })
		},
	}
	addFormatFlag(command, &format, slices.DeleteFunc(render.Formats(), func(f render.Format) bool { return f.Rules == nil }))
	return command
}

func ruleNames() []string {
	var names []string
	for _, rule := range preflight.Rules() {
		names = append(names, rule.Name)
	}
	return names
}

func findRule(name string) (report.Rule, error) {
	for _, rule := range preflight.Rules() {
		if rule.Name == name {
			return rule, nil
		}
	}
	return report.Rule{}, fmt.Errorf("unknown rule %q; %s", name, didYouMean(name, ruleNames(), "`tffit rules` lists them"))
}
