package main

import (
	"bytes"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A work is a command, which must end with the exit code.
type work struct {
	name, folder string
	exit         int
	command      []string
	// once is for what takes minutes.
	once bool

	times   []time.Duration
	peakMiB float64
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
		return fmt.Errorf("%s: %w", w.name, err)
	}
	kib, err := strconv.ParseFloat(strings.TrimSpace(stderr.String()), 64)
	if code := command.ProcessState.ExitCode(); code != w.exit || err != nil {
		return fmt.Errorf("%s: exit %d, want %d: %s", w.name, code, w.exit, &stderr)
	}
	w.peakMiB = max(w.peakMiB, kib/1024)
	return nil
}

func (w *work) median() float64 {
	return slices.Sorted(slices.Values(w.times))[len(w.times)/2].Seconds()
}
