//go:build unix

package plan_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tffit/tffit/plan"
)

func savedBy(registry string) string {
	return zipOf("tfplan", "\x08\x03", ".terraform.lock.hcl", `provider "`+registry+`/a/b" {}`,
		"tfconfig/modules.json", `[{"Key": "", "Dir": "."}]`, "tfconfig/m-/main.tf", "\n\n"+smallHCL)
}

// The engine that stands in shows the plan only where the real one would.
const standInEngine = `#!/bin/sh
[ "$1 $2" = "show -json" ] && [ -s "$4" ] && [ -z "$TF_CLI_ARGS$TF_CLI_ARGS_show" ] || exit 1
[ -f .terraform.lock.hcl ] || { printf 'Error: Failed to load plugin schemas\n\ns3cret\n' >&2; exit 1; }
echo '[command]a wrapper speaks'
echo '` + smallPlan + "'\n"

func TestSavedPlanIsShownByItsEngineAndBringsItsSource(t *testing.T) {
	t.Chdir(folderWith(t, "out/by tofu", savedBy("registry.opentofu.org"), "out/by terraform", gzipOf(savedBy("registry.terraform.io")),
		".terraform.lock.hcl", "", "main.tf", otherHCL))
	temporary := t.TempDir()
	t.Setenv("PATH", folderWith(t, "tofu", standInEngine, "terraform", standInEngine))
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TF_CLI_ARGS", "-lock=false")
	t.Setenv("TF_CLI_ARGS_show", "-state")
	for _, engine := range []string{"tofu", "terraform"} {
		loaded := mustLoad(t, filepath.Join("out", "by "+engine), plan.Options{})
		expect(t, "engine", loaded.Engine, engine)
		expect(t, "line", changeAt(t, loaded, "terraform_data.web").Block.Line, 3)
	}
	left, _ := os.ReadDir(temporary)
	expect(t, "copies left", len(left), 0)
}

func TestSavedPlanThatCannotBeShown(t *testing.T) {
	t.Chdir(t.TempDir())
	saved := savedBy("registry.opentofu.org")
	t.Setenv("PATH", folderWith(t, "terraform", standInEngine))
	_, err := read(saved)
	expectCauseAndCure(t, err, "stdin", "needs tofu")

	t.Setenv("PATH", folderWith(t, "tofu", standInEngine))
	_, err = read(saved)
	if expectCauseAndCure(t, err, "stdin", "Failed to load plugin schemas"); strings.Contains(err.Error(), "s3cret") {
		t.Errorf("%q repeats the engine's details", err)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = plan.LoadContext(ctx, "-", plan.Options{Stdin: strings.NewReader(saved)}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the context's error", err)
	}
}
