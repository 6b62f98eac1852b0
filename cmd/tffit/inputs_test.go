package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spf13/cobra"
)

func TestVariablesOfTheEnvironmentComeBeforeTypedOnes(t *testing.T) {
	dir := t.TempDir()
	source := `
variable "a" { type = number }
variable "b" { type = number }
resource "terraform_data" "x" { count = var.a + var.b }`
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(source), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TF_CLI_ARGS_plan", "-no-color -var a=2 -var=b=100")
	var flags terraformFlags
	command := &cobra.Command{}
	flags.addTo(command)
	if err := command.ParseFlags([]string{"--var", "b=1"}); err != nil {
		t.Fatal(err)
	}
	plans, err := loadPlans(t.Context(), []string{dir}, &flags)
	if err != nil {
		t.Fatal(err)
	}
	if got := len(plans[0].Changes); got != 3 {
		t.Errorf("got %d instances, want 3", got)
	}
}
