package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/cmd/tffit/internal/render"
	"github.com/tffit/tffit/internal/textfile"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// outputFlags say where the report goes.
type outputFlags struct {
	format render.Format
	more   []output
}

type output struct {
	format render.Format
	path   string
}

func (f *outputFlags) addTo(command *cobra.Command) {
	addFormatFlag(command, &f.format, render.Formats())
	command.Flags().Func("output", "also write a format to a file: `NAME=FILE`", f.add)
	var starts []string
	for _, format := range render.Formats() {
		starts = append(starts, format.Name+"=")
	}
	// This fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("output", cobra.FixedCompletions(starts, cobra.ShellCompDirectiveNoSpace))
}

func (f *outputFlags) add(text string) error {
	name, path, _ := strings.Cut(text, "=")
	if path == "" {
		return errors.New("a format and a file are needed; write it as --output sarif=tffit.sarif")
	}
	var names []string
	for _, format := range render.Formats() {
		if names = append(names, format.Name); format.Name == name {
			f.more = append(f.more, output{format, path})
			return nil
		}
	}
	return fmt.Errorf("unknown format %q; %s", name, didYouMean(name, names, "use one of "+strings.Join(names, ", ")))
}

// checkPaths refuses an output that cannot be written, or would replace another file of this run.
func (f *outputFlags) checkPaths(inputs []string) error {
	taken := slices.Clone(inputs)
	for _, out := range f.more {
		if out.path == "-" {
			continue
		}
		if _, err := os.Stat(filepath.Dir(out.path)); err != nil {
			return fmt.Errorf("--output: cannot write %s: %w; make its folder first", out.path, textfile.WithoutPath(err))
		}
		if slices.ContainsFunc(taken, func(path string) bool { return sameFile(path, out.path) }) {
			return fmt.Errorf("--output: %s is already an input or an output; name another file", out.path)
		}
		taken = append(taken, out.path)
	}
	return nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	if err != nil || otherErr != nil {
		return filepath.Clean(a) == filepath.Clean(b)
	}
	return os.SameFile(first, second) && first.Mode().IsRegular()
}

// write goes on after a fault, so that the user still gets the other outputs.
func (f *outputFlags) write(result *report.Report, look render.Options, screen *terminal) error {
	plain := look
	plain.Width, plain.Color = 0, false
	var faults []error
	annotated := false
	for _, out := range append([]output{{f.format, "-"}}, f.more...) {
		annotated = annotated || out.format.Name == "github"
		if out.path == "-" {
			faults = append(faults, screen.result(func(w io.Writer) error { return out.format.Report(w, result, look) }))
		} else if err := replaceFile(out.path, func(w io.Writer) error { return out.format.Report(w, result, plain) }); err != nil {
			faults = append(faults, fmt.Errorf("--output: cannot write %s: %w", out.path, textfile.WithoutPath(err)))
		}
	}
	if path := os.Getenv("GITHUB_STEP_SUMMARY"); annotated && path != "" {
		if err := addStepSummary(path, result, plain); err != nil {
			faults = append(faults, fmt.Errorf("cannot add to GITHUB_STEP_SUMMARY: %w", err))
		}
	}
	return errors.Join(faults...)
}

func addStepSummary(path string, result *report.Report, look render.Options) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	return errors.Join(render.Markdown(file, result, look), file.Close())
}

func reportLook(ui *terminal) render.Options {
	look := ui.look()
	look.Version, _, _ = strings.Cut(currentVersion(), " ")
	look.Rules, look.InRepository = preflight.Rules(), inRepository
	return look
}
