//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
)

func TestASignalReachesTheEngineOnceAndThePlanIsRemoved(t *testing.T) {
	const alone, group = 1, -1
	for name, test := range map[string]struct {
		signal syscall.Signal
		to     []int
		want   string
	}{
		"interrupt":          {syscall.SIGINT, []int{alone}, "interrupt"},
		"to the whole group": {syscall.SIGINT, []int{group}, "interrupt"},
		"as timeout does":    {syscall.SIGTERM, []int{alone, group}, "terminated"},
		"quit":               {syscall.SIGQUIT, []int{alone}, "terminated"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			temporary := t.TempDir()
			command := exec.Command("tffit", "plan", "--engine=fake-engine")
			command.Env = append(os.Environ(), "TMPDIR="+temporary, "FAKE_PLAN=demo/plan.json", "FAKE_DOES=wait")
			command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
			pipe, err := command.StdoutPipe()
			if err == nil {
				err = command.Start()
			}
			if err != nil {
				t.Fatal(err)
			}
			stdout := bufio.NewReader(pipe)
			if _, err := stdout.ReadString('\n'); err != nil {
				t.Fatal(err)
			}
			for _, sign := range test.to {
				if err := syscall.Kill(sign*command.Process.Pid, test.signal); err != nil {
					t.Fatal(err)
				}
			}
			rest, _ := io.ReadAll(stdout)
			err = command.Wait()
			left, _ := os.ReadDir(temporary)
			if string(rest) != "engine got: "+test.want+"\nengine released the lock\n" || command.ProcessState.ExitCode() != 1 || len(left) > 0 {
				t.Errorf("got %q and %v, and %v is left", rest, err, left)
			}
		})
	}
}
