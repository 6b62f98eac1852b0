package main

import (
	"bytes"
	"embed"
	"io"
	"io/fs"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cmd/tffit/internal/render"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

// The plan and the snapshot come from one load of the lab's cluster-short scenario.
// Ids differ at every load, so replace them together.
var (
	//go:embed demo/plan.json
	demoPlan []byte
	//go:embed demo/snapshot.json
	demoSnapshot []byte
	//go:embed demo/main.tf
	demoHCL embed.FS
)

func newDemoCommand(ui *terminal) *cobra.Command {
	var format render.Format
	command := &cobra.Command{
		Use:   "demo",
		Short: "Check a built-in plan against a built-in cloud",
		Long: `Check a built-in plan of a 14-server database cluster against a snapshot of a
real OpenStack. This needs no cloud, and exits 0 whatever the verdict.`,
		Example: `  tffit demo
  tffit demo --format json`,
		Args: atMostArgs(0),
		RunE: func(*cobra.Command, []string) error {
			result, err := checkDemo()
			if err != nil {
				return err
			}
			return ui.result(func(w io.Writer) error { return format.Report(w, result, reportLook(ui)) })
		},
	}
	addFormatFlag(command, &format, render.Formats())
	return command
}

func checkDemo() (*report.Report, error) {
	files, err := fs.Sub(demoHCL, "demo")
	if err != nil {
		return nil, err
	}
	loaded, err := plan.Load("-", plan.Options{Stdin: bytes.NewReader(demoPlan), ConfigFiles: files})
	if err != nil {
		return nil, err
	}
	loaded.Name = "plan.json"
	snapshot, err := cloud.Decode(bytes.NewReader(demoSnapshot))
	if err != nil {
		return nil, err
	}
	return preflight.Check([]*plan.Plan{loaded}, snapshot, preflight.Options{Now: snapshot.TakenAt})
}
