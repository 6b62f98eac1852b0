package main

import (
	"context"
	"strings"
	"testing"
)

func TestPanicBecomesAnErrorThatNamesItsPlace(t *testing.T) {
	_, err := bounded(t.Context(), 0, func(context.Context) (int, error) { panic("on purpose") })
	if status, _ := exitStatusOf(err); status != exitCannotRun || !strings.Contains(err.Error(), t.Name()) {
		t.Errorf("got status %d and %v", status, err)
	}
}

func TestResultOfCancelledWorkIsDropped(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result, err := bounded(ctx, 0, func(context.Context) (string, error) {
		cancel()
		return "pass", nil
	})
	if result != "" || err == nil {
		t.Errorf("got %q and %v, want only an error", result, err)
	}
}
