package plan

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const convertYourself = "convert it where it was made, with `show -json FILE > plan.json`"

// engineKind returns "tofu" or "terraform" for a program of that name, or "".
func engineKind(program string) string {
	for _, kind := range []string{"tofu", "terraform"} {
		if strings.Contains(strings.ToLower(filepath.Base(program)), kind) {
			return kind
		}
	}
	return ""
}

// show converts a saved plan, and returns the folder in which that worked. The
// engine needs the providers that `init` left in the folder of the plan.
func (in input) show(ctx context.Context, saved []byte, engines []string) (loaded *Plan, dir string, err error) {
	// A copy serves for standard input and gzip too. Only its owner may read it.
	file, err := os.CreateTemp("", "tffit-*.tfplan")
	if err == nil {
		defer func() { _ = os.Remove(file.Name()) }()
		_, err = file.Write(saved)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, "", fmt.Errorf("cannot copy the saved plan: %w; point TMPDIR at a folder that you may write to", err)
	}
	if in.Engine != "" {
		engines = []string{in.Engine}
	}
	var firstErr error
	for i, engine := range engines {
		program, err := findProgram(engine)
		if err != nil {
			continue
		}
		for _, dir := range in.showFolders() {
			output, err := runShow(ctx, program, dir, file.Name())
			if ctx.Err() != nil {
				return nil, "", ctx.Err()
			}
			if err == nil {
				loaded, err = fromShow(output, engine)
				return loaded, dir, err
			}
			if firstErr == nil && i > 0 {
				err = fmt.Errorf("%s is not on PATH, and %w", engines[0], err)
			}
			firstErr = cmp.Or(firstErr, err)
		}
	}
	missing := fmt.Errorf("a saved plan needs %s, which is not on PATH; install it, or %s", strings.Join(engines, " or "), convertYourself)
	return nil, "", cmp.Or(firstErr, missing)
}

// findProgram gives a path that also holds in another folder.
func findProgram(name string) (string, error) {
	program, err := exec.LookPath(name)
	if err != nil {
		return "", err
	}
	return filepath.Abs(program)
}

// showFolders leaves out a folder that was never initialised, if another was.
func (in input) showFolders() []string {
	if in.ConfigDir != "" {
		return []string{in.ConfigDir}
	}
	initialised := slices.DeleteFunc(in.nearbyFolders(), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, ".terraform.lock.hcl"))
		return err != nil
	})
	if len(initialised) > 0 {
		return initialised
	}
	return in.nearbyFolders()
}

func runShow(ctx context.Context, program, dir, saved string) ([]byte, error) {
	saved, err := filepath.Abs(saved)
	if err != nil {
		return nil, err
	}
	command := exec.CommandContext(ctx, program, "show", "-json", "-no-color", saved)
	command.Dir = dir
	// TF_CLI_ARGS is meant for plan and apply, and show refuses their flags.
	command.Env = append(slices.DeleteFunc(command.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "TF_CLI_ARGS")
	}), "CHECKPOINT_DISABLE=1")
	// An interrupt lets the engine stop its providers. If it does not go, it is killed.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = time.Second
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); err != nil {
		return nil, fmt.Errorf("`%s show` could not read this saved plan in %s: %s; give --config-dir the initialised folder that it was made in, or %s",
			filepath.Base(program), describeFolder(dir), cmp.Or(complaint(stderr.String()), complaint(stdout.String()), err.Error()), convertYourself)
	}
	return stdout.Bytes(), nil
}

// complaint picks the first error's summary and, where it is a mismatch of
// versions, that line. Other details may quote the source.
func complaint(output string) string {
	_, rest, found := strings.Cut(output, "Error: ")
	if !found {
		return ""
	}
	summary, detail, _ := strings.Cut(rest, "\n")
	detail = strings.Join(strings.Fields(detail), " ")
	if at := strings.Index(detail, "plan file was created by"); at >= 0 {
		summary, _, _ = strings.Cut(detail[at:], ";")
	}
	return strings.TrimSpace(summary)
}

func fromShow(output []byte, engine string) (*Plan, error) {
	loaded, err := fromJSON(output)
	if errors.As(err, new(notAPlan)) {
		// The program may be a CI's wrapper.
		loaded, err = fromLog(output, err)
	}
	if err != nil {
		return nil, err
	}
	loaded.Engine = cmp.Or(engineKind(engine), loaded.Engine)
	return loaded, nil
}
