package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/tffit/tffit/preflight/report"
)

// An exitStatus is returned as an error by a command that has said all there is to say.
type exitStatus int

// There is no 2: it belongs to `plan -detailed-exitcode`.
const (
	exitOK         exitStatus = 0
	exitCannotRun  exitStatus = 1
	exitWillNotFit exitStatus = 3
	exitIncomplete exitStatus = 4
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// exitStatusOf also reports whether the user has been told the reason.
func exitStatusOf(err error) (status exitStatus, explained bool) {
	if err == nil || errors.As(err, &status) {
		return status, true
	}
	return exitCannotRun, false
}

func exitFor(verdict report.Verdict) error {
	switch verdict {
	case report.Pass:
		return nil
	case report.Fail, report.Risk:
		return exitWillNotFit
	}
	return exitIncomplete
}

// guardExitCode keeps the runtime from choosing a misleading exit code.
func guardExitCode() {
	// A panic in a goroutine exits 2, which pipelines read as "go ahead". With
	// this setting the process aborts instead.
	debug.SetTraceback("crash")
	// Turns a closed stdout into an error from Write, so that the verdict still
	// sets the exit code. Unlike signal.Ignore, child processes do not inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
}

// catchPanic turns a panic in work into an error that says where it happened.
func catchPanic(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error in %s: %v; this is a bug in tffit, please report it with the output of `tffit version`",
				panicSite(), cause)
		}
	}()
	return work()
}

func panicSite() string {
	const ownFrames = 3 // runtime.Callers, this function and the deferred one
	callers := make([]uintptr, 16)
	frames := runtime.CallersFrames(callers[:runtime.Callers(ownFrames, callers)])
	for {
		frame, more := frames.Next()
		if !more || !strings.HasPrefix(frame.Function, "runtime.") {
			return fmt.Sprintf("%s (line %d)", frame.Function, frame.Line)
		}
	}
}
