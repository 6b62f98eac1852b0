package main

// This file owns the terminal. Results go to stdout. All else goes to stderr,
// one line a message, after the program's name. Colour and progress appear only
// on a terminal, so that logs and pipes get plain text.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"golang.org/x/term"

	"github.com/tffit/tffit/cmd/tffit/internal/render"
	"github.com/tffit/tffit/internal/textfile"
)

const eraseLine = "\r\x1b[K"

type terminal struct {
	stdout, stderr io.Writer
	// The widths are zero for what is not a terminal.
	stdoutWidth, stderrWidth int
	// plain turns colour off.
	plain bool

	mutex       sync.Mutex
	progressing bool
	// concluded silences progress from work that was abandoned.
	concluded bool
}

func newTerminal(stdout, stderr *os.File) *terminal {
	return &terminal{stdout: stdout, stderr: stderr, stdoutWidth: widthOf(stdout), stderrWidth: widthOf(stderr)}
}

func widthOf(file *os.File) int {
	if !term.IsTerminal(int(file.Fd())) || os.Getenv("TERM") == "dumb" {
		return 0
	}
	if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
		return width
	}
	return render.DefaultWidth
}

// look returns the options that suit stdout.
func (t *terminal) look() render.Options {
	return render.Options{Width: t.stdoutWidth, Color: t.stdoutWidth > 0 && !t.plain && os.Getenv("NO_COLOR") == ""}
}

// result prints all that write produces, or nothing if it fails.
func (t *terminal) result(write func(io.Writer) error) error {
	var whole bytes.Buffer
	if err := write(&whole); err != nil {
		return err
	}
	t.endProgress()
	// A reader such as `head` may leave once it has seen enough.
	if _, err := whole.WriteTo(t.stdout); err != nil && !errors.Is(err, syscall.EPIPE) {
		return fmt.Errorf("cannot write the result: %w; check where standard output goes", textfile.WithoutPath(err))
	}
	return nil
}

// progress replaces the status line. It may be called from any goroutine.
func (t *terminal) progress(status string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.stderrWidth == 0 || t.concluded {
		return
	}
	// A line that wraps could not be erased.
	fmt.Fprint(t.stderr, eraseLine+render.Truncate("tffit: "+status, t.stderrWidth-1))
	t.progressing = true
}

func (t *terminal) endProgress() {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.progressing {
		fmt.Fprint(t.stderr, eraseLine)
		t.progressing = false
	}
}

func (t *terminal) remark(format string, args ...any) {
	t.endProgress()
	oneLine := strings.ReplaceAll(strings.TrimSpace(fmt.Sprintf(format, args...)), "\n", " ")
	fmt.Fprintln(t.stderr, "tffit:", render.Printable(oneLine))
}

// debug may be called from any goroutine.
func (t *terminal) debug(line string) {
	t.endProgress()
	t.mutex.Lock()
	defer t.mutex.Unlock()
	fmt.Fprintln(t.stderr, "tffit: debug:", render.Printable(line))
}

func (t *terminal) error(err error) {
	t.mutex.Lock()
	t.concluded = true
	t.mutex.Unlock()
	t.remark("%v", err)
}
