//go:build unix

package main

import (
	"os"
	"os/exec"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"
)

// separate gives the child its own process group, so that a signal to tffit's whole
// group reaches it only through passOn. On a terminal it stays, since only the
// foreground group may prompt.
func separate(child *exec.Cmd) {
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: !term.IsTerminal(int(os.Stdin.Fd())) && !inForeground()}
}

func inForeground() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = tty.Close() }()
	foreground, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground == own
}

// passOn sends only the two signals at which the engine stops in good order.
func passOn(child *exec.Cmd, received os.Signal) {
	switch {
	case received != os.Interrupt:
		_ = child.Process.Signal(syscall.SIGTERM)
	case child.SysProcAttr.Setpgid || !inForeground():
		// Otherwise the terminal has sent Ctrl-C to the child already.
		interrupt(child)
	}
}

// interrupt signals the child's group as a terminal would, since the engine may
// be behind a script.
func interrupt(child *exec.Cmd) {
	if child.SysProcAttr.Setpgid {
		_ = syscall.Kill(-child.Process.Pid, syscall.SIGINT)
	} else {
		_ = child.Process.Signal(os.Interrupt)
	}
}
