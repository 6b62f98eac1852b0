package main

import (
	"archive/zip"
	"bufio"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// fakeEngine stands in for tofu. Its plan is the JSON in the file $FAKE_PLAN, and
// $FAKE_DOES makes it "ask" for a value, "break", or "wait" for a signal.
func fakeEngine() {
	args := os.Args[1:]
	typed := strings.Join(args, " ")
	if folder, found := strings.CutPrefix(args[0], "-chdir="); found {
		must(os.Chdir(folder))
		args = args[1:]
	}
	if args[0] == "show" {
		saved, err := zip.OpenReader(args[len(args)-1])
		must(err)
		content, err := saved.Open("tfplan")
		must(err)
		_, err = io.Copy(os.Stdout, content)
		must(err)
		return
	}
	flags, err := argsFromEnvironment("plan")
	must(err)
	flags = append(flags, parseEngineFlags(args)...)
	out, _ := flags.last("out")
	saveFakePlan(out)
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	folder, err := os.Stat(filepath.Dir(out))
	must(err)
	fmt.Fprintln(os.Stderr, "engine folder:", folder.Mode().Perm())
	fmt.Println("engine:", typed)
	switch os.Getenv("FAKE_DOES") {
	case "ask":
		answer, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		fmt.Print("engine was told: ", answer)
	case "break":
		os.Exit(7)
	case "crash":
		os.Exit(2)
	case "wait":
		fmt.Println("engine got:", <-signals)
		// Like the release of a lock, this takes a moment, and a second signal spoils it.
		select {
		case again := <-signals:
			fmt.Println("engine got:", again)
		case <-time.After(200 * time.Millisecond):
			fmt.Println("engine released the lock")
		}
		os.Exit(1)
	}
	if flags.on("detailed-exitcode") {
		os.Exit(2)
	}
}

func saveFakePlan(path string) {
	content, err := os.ReadFile(os.Getenv("FAKE_PLAN"))
	must(err)
	file, err := os.Create(path)
	must(err)
	archive := zip.NewWriter(file)
	entry, err := archive.Create("tfplan")
	must(err)
	_, err = entry.Write(content)
	must(err)
	must(archive.Close())
	must(file.Close())
}

func must(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "fake-engine:", err)
		os.Exit(11)
	}
}
