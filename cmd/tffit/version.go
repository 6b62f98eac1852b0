package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version overrides the build information: -ldflags '-X main.version=v1.2.3'.
var version string

// archivedCommit is filled in by `git archive`, whose output Go cannot stamp.
const archivedCommit = "$Format:%H$"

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
	return fmt.Sprintf("%s (%s, %s/%s)", shortVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func shortVersion() string {
	build, _ := debug.ReadBuildInfo()
	return versionOf(version, archivedCommit, build)
}

func versionOf(override, archived string, build *debug.BuildInfo) string {
	switch {
	case override != "":
		return override
	case !strings.HasPrefix(archived, "$"):
		// Any stamp is then that of a repository which the archive was unpacked in.
		return fmt.Sprintf("devel-%.12s", archived)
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
