package main

import "github.com/spf13/cobra"

// addCompletion adds cobra's own commands now, to give them the example that each command has.
func addCompletion(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	root.InitDefaultHelpCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  tffit help check"
		case "completion":
			command.Long = "Print a script that completes commands, flags and rule names in a shell."
			command.Example = "  source <(tffit completion bash)\n  tffit completion fish > ~/.config/fish/completions/tffit.fish"
		}
	}
}

func completeWith(command *cobra.Command, flag string, values []string) {
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp))
}
