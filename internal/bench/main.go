// Bench times tffit against conftest and tofu on large inputs, in one run. See docs/speed.md.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
)

var (
	tffit   = flag.String("tffit", "bin/tffit", "the binary to time")
	dir     = flag.String("dir", "bin/bench", "where the inputs are written")
	runs    = flag.Int("runs", 9, "how often each command is run")
	withLab = flag.Bool("lab", false, "also time tofu and a live check; needs the lab's env, with cluster-short loaded")
)

// The usual plan gate, with one trivial rule.
const policy = `package main

deny contains "no deletes" if input.resource_changes[_].change.actions[_] == "delete"
`

const willNotFit = 3

// A comparison says how many times as long the slower work takes.
type comparison struct{ slower, faster *work }

func main() {
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	binary, err := filepath.Abs(*tffit)
	if err != nil {
		return err
	}
	err = errors.Join(writeCluster(*dir), writeMixed(filepath.Join(*dir, "mixed"), 1000), writeMixed(filepath.Join(*dir, "mixed10"), 10000),
		os.WriteFile(filepath.Join(*dir, "policy.rego"), []byte(policy), 0o644))
	if err != nil {
		return err
	}
	check, test := []string{binary, "check", "plan.json", "--snapshot", "cloud.json"}, []string{"conftest", "test", "-p", "../policy.rego", "plan.json"}
	var (
		conftest      = &work{name: "conftest, reference plan", folder: "cluster", command: test}
		cluster       = &work{name: "tffit, reference plan", folder: "cluster", exit: willNotFit, command: check}
		hcl           = &work{name: "tffit, reference HCL", folder: "hcl", exit: willNotFit, command: []string{binary, "check", "--snapshot", "../cluster/cloud.json"}}
		conftestMixed = &work{name: "conftest, 4 flavors", folder: "mixed", command: test}
		mixed         = &work{name: "tffit, 4 flavors", folder: "mixed", exit: willNotFit, command: check}
		mixed10       = &work{name: "tffit, 4 flavors x 10", folder: "mixed10", exit: willNotFit, command: check}
	)
	works := []*work{conftest, cluster, hcl, conftestMixed, mixed, mixed10, {name: "tffit version", command: []string{binary, "version"}}}
	comparisons := []comparison{{conftest, cluster}, {conftest, mixed}, {conftestMixed, mixed}, {mixed10, mixed}}
	if *withLab {
		large, small, live, err := labWorks(binary)
		if err != nil {
			return err
		}
		works, comparisons = append(works, small, live, large), append(comparisons, comparison{large, hcl}, comparison{small, live})
	}
	// Taking turns spreads any disturbance over all of them.
	for round := range *runs {
		for _, w := range works {
			if w.once && round < *runs-1 {
				continue
			}
			if err := w.measure(); err != nil {
				return err
			}
		}
	}
	return show(binary, works, comparisons)
}

func show(binary string, works []*work, comparisons []comparison) error {
	for _, w := range works {
		fmt.Printf("%-28s %8.3f s %5.0f MiB\n", w.name, w.median(), w.peakMiB)
	}
	fmt.Println()
	for _, c := range comparisons {
		fmt.Printf("%-28s takes %6.1f times as long as  %s\n", c.slower.name, c.slower.median()/c.faster.median(), c.faster.name)
	}
	info, err := os.Stat(binary)
	if err != nil {
		return err
	}
	fmt.Printf("\nThe binary has %.0f MB.\n", float64(info.Size())/1e6)
	return nil
}
