package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// The count in cluster-short itself.
const fewWorkers = 13

// labWorks returns the plans of the reference and of cluster-short, and a live
// check of the latter.
func labWorks(binary string) (large, small, live *work, err error) {
	// Anywhere else, tofu would reach for its registry and a real cloud.
	if os.Getenv("OS_CLOUD") != "lab-member" {
		return nil, nil, nil, errors.New("-lab needs the lab's env; run `make bench-lab`")
	}
	plan := []string{"tofu", "plan", "-input=false", "-out=tfplan"}
	large = &work{name: "tofu plan, reference HCL", folder: "tofu-large", command: plan, once: true}
	small = &work{name: "tofu plan, cluster-short", folder: "tofu-small", command: plan}
	live = &work{
		name: "tffit live, cluster-short", folder: small.folder, exit: willNotFit,
		command: []string{binary, "check", "plan.json", "--os-admin-cloud", "lab-admin"},
	}
	const initialise = "tofu init -input=false"
	return large, small, live, errors.Join(
		prepare(large.folder, workers, initialise),
		prepare(small.folder, fewWorkers, initialise+" && tofu plan -input=false -out=tfplan && tofu show -json tfplan > plan.json"),
	)
}

func prepare(folder string, count int, script string) error {
	command := exec.Command("sh", "-c", script)
	command.Dir = filepath.Join(*dir, folder)
	if err := writeHCL(command.Dir, count); err != nil {
		return err
	}
	if output, err := command.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", script, err, output)
	}
	return nil
}
