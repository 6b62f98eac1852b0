package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version overrides the build information: -ldflags '-X main.version=v1.2.3'.
var version string

func newVersionCommand(ui *terminal) *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  tffit version",
		Args:    atMostArgs(0),
		RunE: func(*cobra.Command, []string) error {
			return ui.result(func(w io.Writer) error {
				_, err := fmt.Fprintln(w, "tffit", currentVersion())
				return err
			})
		},
	}
}

func currentVersion() string {
	build, _ := debug.ReadBuildInfo()
	return fmt.Sprintf("%s (%s, %s/%s)", versionOf(version, build), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionOf(override string, build *debug.BuildInfo) string {
	switch {
	case override != "":
		return override
	case build == nil:
		return "devel"
	case build.Main.Version != "" && build.Main.Version != "(devel)":
		// Go records the module's version, or in a clone the tag or commit.
		return build.Main.Version
	}
	revision, dirty := "", ""
	for _, setting := range build.Settings {
		switch {
		case setting.Key == "vcs.revision":
			revision = fmt.Sprintf("-%.12s", setting.Value)
		case setting.Key == "vcs.modified" && setting.Value == "true":
			dirty = "+dirty"
		}
	}
	return "devel" + revision + dirty
}
