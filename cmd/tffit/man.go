package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/tffit/tffit/internal/textfile"
)

func newManCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "man DIR",
		Short:   "Write the man pages into a folder",
		Example: "  tffit man ~/.local/share/man/man1",
		Args:    atMostArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("name the folder for the pages; %s", seeHelp(command))
			}
			if err := writeManPages(command.Root(), args[0]); err != nil {
				return fmt.Errorf("%s: %w; name a folder that you may write to", args[0], textfile.WithoutPath(err))
			}
			return nil
		},
	}
}

func writeManPages(root *cobra.Command, folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	fitHelpToMan(root)
	return doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "tffit " + shortVersion(), Manual: "tffit manual"}, folder)
}

// fitHelpToMan keeps the tables of the help in their lines, and names each flag's
// value where cobra would print an empty default.
func fitHelpToMan(command *cobra.Command) {
	command.DisableAutoGenTag = true
	command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if name, _ := pflag.UnquoteUsage(flag); name != "" {
			flag.DefValue = name
		}
	})
	paragraphs := strings.Split(command.Long, "\n\n")
	for i, paragraph := range paragraphs {
		if strings.Contains(paragraph, "\n  ") || strings.HasPrefix(paragraph, "  ") {
			paragraphs[i] = "```\n" + paragraph + "\n```"
		}
	}
	command.Long = strings.Join(paragraphs, "\n\n")
	for _, child := range command.Commands() {
		fitHelpToMan(child)
	}
}
