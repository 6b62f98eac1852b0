//go:build !unix

package main

import (
	"os"
	"os/exec"
)

// The console sends Ctrl-C to every process on it, so there is nothing to arrange.
func separate(*exec.Cmd)          {}
func passOn(*exec.Cmd, os.Signal) {}

// interrupt has no gentler means here.
func interrupt(child *exec.Cmd) { _ = child.Process.Kill() }
