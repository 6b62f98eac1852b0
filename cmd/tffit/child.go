package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// A second interrupt makes the engine quit without releasing the state lock. Tools
// such as timeout(1) signal both a process and its group, which is not meant as two.
const sameSignalWithin = time.Second

// holdSignals keeps signals from ending tffit before it has cleaned up. They cancel
// the context, and are also sent on the channel.
func holdSignals(parent context.Context) (ctx context.Context, signals <-chan os.Signal, release func()) {
	held := []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT}
	// Under nohup it must stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		held = append(held, syscall.SIGHUP)
	}
	received := make(chan os.Signal, 4)
	signal.Notify(received, held...)
	ctx, stop := signal.NotifyContext(parent, held...)
	return ctx, received, func() {
		stop()
		signal.Stop(received)
	}
}

// runChild always waits for the child to end. It asks it to at each signal, and at
// the context's deadline.
func runChild(ctx context.Context, child *exec.Cmd, signals <-chan os.Signal) (exitStatus, error) {
	if err := ctx.Err(); err != nil {
		return exitOK, err
	}
	separate(child)
	if err := child.Start(); err != nil {
		return exitOK, err
	}
	ended := make(chan error, 1)
	go func() { ended <- child.Wait() }()
	var lastAsked time.Time
	for cancelled := ctx.Done(); ; {
		select {
		case received := <-signals:
			if time.Since(lastAsked) > sameSignalWithin {
				lastAsked = time.Now()
				passOn(child, received)
			}
		case <-cancelled:
			if cancelled = nil; errors.Is(ctx.Err(), context.DeadlineExceeded) && lastAsked.IsZero() {
				lastAsked = time.Now()
				interrupt(child)
			}
		case err := <-ended:
			var exited *exec.ExitError
			if errors.As(err, &exited) && exited.Exited() {
				return exitStatus(exited.ExitCode()), nil
			}
			return exitOK, err
		}
	}
}
