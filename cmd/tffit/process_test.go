//go:build unix

package main

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestClosedStdoutKeepsTheVerdictsExitCode(t *testing.T) {
	reader, writer, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = writer.Close() })
	_ = reader.Close()
	var stderr strings.Builder
	command := exec.Command("tffit", "check", "demo/plan.json", "--snapshot", "demo/snapshot.json")
	command.Stdout, command.Stderr = writer, &stderr
	if err := command.Run(); command.ProcessState.ExitCode() != 3 || stderr.Len() > 0 {
		t.Errorf("got %v and %q, want exit status 3 and silence", err, &stderr)
	}
}

func TestInterruptWhileWaitingForInput(t *testing.T) {
	var output strings.Builder
	command := exec.Command("tffit", "check", "-")
	command.Stdout, command.Stderr = &output, &output
	stdin, err := command.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	// This is more than a pipe holds, so it returns only once tffit is reading.
	if _, err := stdin.Write(bytes.Repeat([]byte(" "), 1<<21)); err != nil {
		t.Fatal(err)
	}
	if err := command.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := command.Wait(); command.ProcessState.ExitCode() != 1 || output.String() != "tffit: interrupted; nothing was changed\n" {
		t.Errorf("got %v and %q", err, &output)
	}
}

func TestPanicInAGoroutineDoesNotExit2(t *testing.T) {
	const inChild = "TFFIT_TEST_PANIC"
	if os.Getenv(inChild) != "" {
		guardExitCode()
		go func() { panic("on purpose") }()
		select {}
	}
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	command := exec.Command(self, "-test.run=^"+t.Name()+"$")
	command.Dir, command.Env = t.TempDir(), append(os.Environ(), inChild+"=1")
	output, _ := command.CombinedOutput()
	if command.ProcessState.Exited() || !bytes.Contains(output, []byte("on purpose")) {
		t.Errorf("got %v, want an abort:\n%s", command.ProcessState, output)
	}
}
