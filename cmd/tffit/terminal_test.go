package main

import (
	"errors"
	"strings"
	"testing"
)

func TestProgressShowsOnlyOnATerminalAndIsErased(t *testing.T) {
	for width, want := range map[int]string{
		0:  "tffit: no \\x1b answer\n",
		20: eraseLine + "tffit: reading t..." + eraseLine + "tffit: no \\x1b answer\n",
	} {
		var stderr strings.Builder
		ui := &terminal{stderr: &stderr, stderrWidth: width}
		ui.progress("reading the hosts")
		ui.error(errors.New("no \x1b\nanswer"))
		ui.progress("too late")
		if stderr.String() != want {
			t.Errorf("width %d: got %q, want %q", width, &stderr, want)
		}
	}
}

func TestColorNeedsATerminalAndNoNoColor(t *testing.T) {
	for _, test := range []struct {
		width   int
		noColor string
		want    bool
	}{{80, "", true}, {80, "1", false}, {0, "", false}} {
		t.Setenv("NO_COLOR", test.noColor)
		if got := (&terminal{stdoutWidth: test.width}).look().Color; got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}
