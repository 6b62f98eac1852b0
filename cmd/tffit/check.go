package main

import (
	"context"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/cloud"
	"github.com/tffit/tffit/cmd/tffit/internal/render"
	"github.com/tffit/tffit/plan"
	"github.com/tffit/tffit/preflight"
	"github.com/tffit/tffit/preflight/report"
)

type checkCommand struct {
	ui              *terminal
	clouds          cloudFlags
	terraform       terraformFlags
	format          render.Format
	snapshotPath    string
	maxAge, timeout time.Duration
}

func newCheckCommand(ui *terminal) *cobra.Command {
	c := &checkCommand{ui: ui}
	command := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check whether a plan will fit",
		Long: `Check whether a plan will fit the cloud's hosts, pools, addresses and quotas.

PATH is plan JSON, or - for standard input. Several are taken as applies that
run at once on one cloud.

Exit codes:
  0  pass        all was checked, and the plan fits in any order
  3  fail, risk  the apply cannot succeed, or a race decides
  4  incomplete  nothing was found, but not all could be checked
  1              tffit could not run`,
		Example: `  tofu plan -out=tfplan && tofu show -json tfplan > plan.json
  tffit check plan.json --os-cloud prod --os-admin-cloud prod-reader
  tffit check plan.json --snapshot cloud.json --max-age 1h --format json`,
		RunE: c.run,
	}
	c.clouds.addTo(command)
	c.terraform.addTo(command)
	command.Flags().StringVar(&c.snapshotPath, "snapshot", "", "check offline, against the snapshot in `FILE`")
	addDurationFlag(command, &c.maxAge, "max-age", "a snapshot older than `DURATION` cannot pass")
	addTimeoutFlag(command, &c.timeout)
	addFormatFlag(command, &c.format, render.Formats())
	return command
}

func (c *checkCommand) run(command *cobra.Command, paths []string) error {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	offline := c.snapshotPath != ""
	if offline && (c.clouds.osCloud != "" || c.clouds.osAdminCloud != "") {
		c.ui.remark("--os-cloud and --os-admin-cloud have no effect with --snapshot")
	}
	options := preflight.Options{
		Parallelism: c.terraform.parallelism,
		Chdir:       command.Flag("chdir").Value.String(),
		Args:        c.terraform.variables,
		MaxAge:      c.maxAge,
	}
	result, err := bounded(command.Context(), c.timeout, func(ctx context.Context) (*report.Report, error) {
		return c.check(ctx, paths, options)
	})
	if err != nil {
		return err
	}
	look := c.ui.look()
	if offline {
		look.AgeAt = time.Now()
	}
	if err := c.ui.result(func(w io.Writer) error { return c.format.Report(w, result, look) }); err != nil {
		return err
	}
	return exitFor(result.Verdict)
}

func (c *checkCommand) check(ctx context.Context, paths []string, options preflight.Options) (*report.Report, error) {
	plans, err := loadPlans(ctx, paths, &c.terraform)
	if err != nil {
		return nil, err
	}
	snapshot, err := c.readCloud(ctx, plans)
	if err != nil {
		return nil, err
	}
	c.ui.progress("checking the plan")
	return preflight.Check(plans, snapshot, options)
}

func (c *checkCommand) readCloud(ctx context.Context, plans []*plan.Plan) (*cloud.Snapshot, error) {
	if c.snapshotPath != "" {
		return c.clouds.readSaved(c.snapshotPath)
	}
	return c.clouds.readLive(ctx, plans, c.ui)
}
