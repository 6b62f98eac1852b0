package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/cloud"
)

type snapshotCommand struct {
	ui        *terminal
	clouds    cloudFlags
	terraform terraformFlags
	output    string
	timeout   time.Duration
}

func newSnapshotCommand(ui *terminal) *cobra.Command {
	c := &snapshotCommand{ui: ui}
	command := &cobra.Command{
		Use:   "snapshot [PATH...] -o FILE",
		Short: "Save what a check needs, to check offline",
		Long: `Save what checking the plans at PATH needs to know of the cloud, as JSON. With
no PATH, save the cloud's capacity.

The file holds no secret, and is replaced in one step or not at all.`,
		Example: `  tffit snapshot plan.json --os-cloud prod -o cloud.json
  tffit check plan.json --snapshot cloud.json`,
		RunE: c.run,
	}
	c.clouds.addTo(command)
	c.terraform.addTo(command)
	command.Flags().StringVarP(&c.output, "output", "o", "", "write to `FILE`, or - for standard output")
	addTimeoutFlag(command, &c.timeout)
	return command
}

func (c *snapshotCommand) run(command *cobra.Command, paths []string) error {
	if err := c.checkOutput(paths); err != nil {
		return err
	}
	snapshot, err := bounded(command.Context(), c.timeout, func(ctx context.Context) (*cloud.Snapshot, error) {
		plans, err := loadPlans(ctx, paths, &c.terraform)
		if err != nil {
			return nil, err
		}
		return c.clouds.readLive(ctx, plans, c.ui)
	})
	if err != nil {
		return err
	}
	if c.output == "-" {
		return c.ui.result(snapshot.Encode)
	}
	c.ui.endProgress()
	if err := replaceFile(c.output, snapshot.Encode); err != nil {
		return fmt.Errorf("cannot write %s: %w; give -o a file in a folder that you may write to", c.output, withoutPath(err))
	}
	return nil
}

func (c *snapshotCommand) checkOutput(inputs []string) error {
	if c.output == "" {
		return errors.New("the snapshot needs a place to go; add -o FILE, or -o - for standard output")
	}
	existing, err := os.Stat(c.output)
	if err != nil {
		return nil
	}
	for _, path := range inputs {
		if input, err := os.Stat(path); err == nil && os.SameFile(input, existing) {
			return fmt.Errorf("the snapshot would replace the plan %s; give -o another file", path)
		}
	}
	return nil
}
