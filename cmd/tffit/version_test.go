package main

import (
	"runtime/debug"
	"testing"
)

func TestVersionOf(t *testing.T) {
	installed := &debug.BuildInfo{Main: debug.Module{Version: "v1.2.3"}}
	edited := &debug.BuildInfo{Main: debug.Module{Version: "(devel)"}, Settings: []debug.BuildSetting{
		{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"},
	}}
	for want, got := range map[string]string{
		"v9":                       versionOf("v9", "fedcba9876543210", installed),
		"v1.2.3":                   versionOf("", "$unfilled$", installed),
		"devel-0123456789ab+dirty": versionOf("", "$unfilled$", edited),
		"devel-fedcba987654":       versionOf("", "fedcba9876543210", edited),
		"devel":                    versionOf("", "$unfilled$", nil),
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
