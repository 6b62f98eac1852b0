// Dist builds the archives and packages of a release. See docs/install.md.
package main

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var (
	version = flag.String("version", "", "the version, such as v1.2.3")
	targets = flag.String("targets", "", "GOOS/GOARCH pairs, separated by spaces")
)

const (
	output = "dist"
	// stage holds what goes into the next archive. nfpm.yaml names it too.
	stage = "bin/dist"
	nfpm  = "github.com/goreleaser/nfpm/v2/cmd/nfpm@v2.45.2"
)

func main() {
	flag.Parse()
	if !strings.HasPrefix(*version, "v") {
		log.Fatal("the version is not known; run `make dist VERSION=v1.2.3`")
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	if err := cmp.Or(os.RemoveAll(output), os.RemoveAll(stage), os.MkdirAll(output, 0o755)); err != nil {
		return err
	}
	if err := stageDocuments(); err != nil {
		return err
	}
	for target := range strings.FieldsSeq(*targets) {
		system, arch, _ := strings.Cut(target, "/")
		if err := release(system, arch); err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
	}
	return writeChecksums()
}

func release(system, arch string) error {
	name := fmt.Sprintf("tffit_%s_%s_%s", strings.TrimPrefix(*version, "v"), system, arch)
	binary, archive, write := filepath.Join(stage, "tffit"), name+".tar.gz", writeTarball
	if system == "windows" {
		binary, archive, write = binary+".exe", name+".zip", writeZip
	}
	fmt.Println(archive)
	if _, err := goCommand([]string{"GOOS=" + system, "GOARCH=" + arch}, "build", "-trimpath", linkFlags(), "-o", binary, "./cmd/tffit"); err != nil {
		return err
	}
	if err := writeArchive(filepath.Join(output, archive), write); err != nil {
		return err
	}
	for _, packager := range []string{"deb", "rpm"} {
		if system != "linux" {
			break
		}
		_, err := goCommand([]string{"VERSION=" + *version, "ARCH=" + arch},
			"run", nfpm, "package", "--config", "internal/dist/nfpm.yaml", "--packager", packager, "--target", output)
		if err != nil {
			return err
		}
	}
	return os.Remove(binary)
}

func linkFlags() string { return "-ldflags=-s -w -X main.version=" + *version }

// goCommand turns cgo off, so that binaries are static.
func goCommand(environment []string, args ...string) ([]byte, error) {
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(append(os.Environ(), "CGO_ENABLED=0"), environment...), os.Stderr
	printed, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s: %w", strings.Join(args, " "), err)
	}
	return printed, nil
}

func writeChecksums() error {
	files, err := os.ReadDir(output)
	if err != nil {
		return err
	}
	var lines []byte
	for _, file := range files {
		content, err := os.ReadFile(filepath.Join(output, file.Name()))
		if err != nil {
			return err
		}
		lines = fmt.Appendf(lines, "%x  %s\n", sha256.Sum256(content), file.Name())
	}
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), lines, 0o644)
}
