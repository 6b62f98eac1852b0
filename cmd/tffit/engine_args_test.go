package main

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEngineArgsAreSetApart(t *testing.T) {
	for typed, want := range map[string]string{
		"plan":                                    "plan --",
		"check -var a=1 plan":                     "check -var a=1 plan",
		"-chdir plan plan -destroy":               "-chdir plan plan -- -destroy",
		"plan -var a=1 -snapshot s --var-file=f":  "plan -snapshot s -- -var a=1 --var-file=f",
		"plan -out -snapshot --allow-risk -new x": "plan --allow-risk -- -out -snapshot -new x",
		"plan -out plan -state=s -- -format":      "plan -- -out plan -state=s -format",
		"plan -destroy --snapshot":                "plan --snapshot",
		"plan -destroy -help":                     "plan -help -- -destroy",
	} {
		if got := strings.Join(withEngineArgsApart(newRootCommand(&terminal{}), strings.Fields(typed)), " "); got != want {
			t.Errorf("%s: got %q, want %q", typed, got, want)
		}
	}
}

func TestShellFields(t *testing.T) {
	got, closed := shellFields(` -var 'a=b "c"'  -out="d e"\ f "" `)
	if diff := cmp.Diff([]string{"-var", `a=b "c"`, "-out=d e f", ""}, got); diff != "" || !closed {
		t.Error(diff, closed)
	}
	if _, closed := shellFields(`-out="a`); closed {
		t.Error("an open quote went unnoticed")
	}
}

func TestParallelismOfTheApply(t *testing.T) {
	for _, test := range []struct {
		typed             int
		all, apply, plans string
		want              int
	}{
		{plans: "-parallelism=1"},
		{apply: "-auto-approve -parallelism 2", want: 2},
		{all: "--parallelism=3", apply: "-parallelism=2", want: 3},
		{typed: 4, all: "-parallelism=3", want: 4},
	} {
		t.Setenv("TF_CLI_ARGS", test.all)
		t.Setenv("TF_CLI_ARGS_apply", test.apply)
		t.Setenv("TF_CLI_ARGS_plan", test.plans)
		if options, err := (apply{parallelism: test.typed}).options(); err != nil || options.Parallelism != test.want {
			t.Errorf("%+v: got %d, %v", test, options.Parallelism, err)
		}
	}
}
