package main

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// Enough to stop an engine that shows a saved plan, and to remove its copy of the plan.
const timeToCleanUp = 1500 * time.Millisecond

// bounded runs work until it ends, the timeout passes or the user interrupts.
// Work then has a moment to clean up, and is abandoned if it cannot be cancelled,
// as when it reads standard input.
func bounded[T any](ctx context.Context, timeout time.Duration, work func(context.Context) (T, error)) (T, error) {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeout)
		defer cancel()
	}
	var result, none T
	done := make(chan error, 1)
	go func() {
		done <- catchPanic(func() (err error) {
			result, err = work(ctx)
			return err
		})
	}()
	select {
	case err := <-done:
		// After a cancellation the result may rest on answers that were cut off.
		if ctx.Err() == nil {
			return result, err
		}
	case <-ctx.Done():
		select {
		case <-done:
		case <-time.After(timeToCleanUp):
		}
	}
	return none, cutShort(ctx, timeout)
}

// cutShort says why a context has ended.
func cutShort(ctx context.Context, timeout time.Duration) error {
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return fmt.Errorf("no result within %s; check that the cloud answers, or raise --timeout", timeout)
	}
	return errors.New("interrupted; nothing was changed")
}
