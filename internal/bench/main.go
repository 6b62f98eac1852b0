// Bench times tffit against conftest on large inputs, in one run. See docs/speed.md.
package main

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

var (
	tffit = flag.String("tffit", "bin/tffit", "the binary to time")
	dir   = flag.String("dir", "bin/bench", "where the inputs are written")
	runs  = flag.Int("runs", 5, "how often each command is run")
)

// The usual plan gate, with one trivial rule.
const policy = `package main

deny contains "no deletes" if input.resource_changes[_].change.actions[_] == "delete"
`

// A work is a command, which must end with the exit code.
type work struct {
	name, folder string
	exit         int
	command      []string
	times        []time.Duration
	peakMiB      float64
}

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	binary, err := filepath.Abs(*tffit)
	if err != nil {
		return err
	}
	err = errors.Join(writeCluster(*dir), writeMixed(filepath.Join(*dir, "mixed"), 1000), writeMixed(filepath.Join(*dir, "mixed10"), 10000),
		os.WriteFile(filepath.Join(*dir, "cluster", "policy.rego"), []byte(policy), 0o644))
	if err != nil {
		return err
	}
	check := []string{binary, "check", "plan.json", "--snapshot", "cloud.json"}
	conftest := &work{name: "conftest, 3,000 resources", folder: "cluster", command: []string{"conftest", "test", "-p", "policy.rego", "plan.json"}}
	mixed := &work{name: "1,000 servers of 4 flavors", folder: "mixed", exit: 3, command: check}
	mixed10 := &work{name: "10,000 servers of 4 flavors", folder: "mixed10", exit: 3, command: check}
	works := []*work{
		conftest, {name: "tffit, 3,000 resources", folder: "cluster", exit: 3, command: check},
		{name: "the same from HCL", folder: "hcl", exit: 3, command: []string{binary, "check", "--snapshot", "../cluster/cloud.json"}},
		mixed, mixed10, {name: "tffit version", command: []string{binary, "version"}},
	}
	// Taking turns spreads any disturbance over all of them.
	for range *runs {
		for _, w := range works {
			if err := w.measure(); err != nil {
				return fmt.Errorf("%s: %w", w.name, err)
			}
		}
	}
	fmt.Printf("%-30s %9s %9s %18s\n", "", "median", "peak", "conftest's / this")
	for _, w := range works {
		fmt.Printf("%-30s %7.3f s %5.0f MiB %18.1f\n", w.name, w.median(), w.peakMiB, conftest.median()/w.median())
	}
	fmt.Printf("Ten times the servers and hosts take %.1f times as long.\n", mixed10.median()/mixed.median())
	return nil
}

// measure has GNU time report the peak, which Go's own figure for a child would
// mix with this process's.
func (w *work) measure() error {
	command := exec.Command("time", append([]string{"-q", "-f", "%M"}, w.command...)...)
	var stderr bytes.Buffer
	command.Dir, command.Stderr = filepath.Join(*dir, w.folder), &stderr
	started := time.Now()
	err := command.Run()
	w.times = append(w.times, time.Since(started))
	if command.ProcessState == nil {
		return err
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(stderr.String()), 64)
	if code := command.ProcessState.ExitCode(); code != w.exit || err != nil {
		return fmt.Errorf("exit %d, want %d: %s", code, w.exit, &stderr)
	}
	w.peakMiB = max(w.peakMiB, kib/1024)
	return nil
}

func (w *work) median() float64 {
	return slices.Sorted(slices.Values(w.times))[len(w.times)/2].Seconds()
}
