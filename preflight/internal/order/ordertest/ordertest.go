// Package ordertest helps to test the engines against every order of a small apply.
package ordertest

import (
	"flag"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"github.com/tffit/tffit/preflight/internal/order"
)

// Graph draws a sealed graph of this many steps, in up to three families.
func Graph(t *rapid.T, steps int) *order.Graph {
	graph := &order.Graph{}
	for i := range steps {
		step := graph.Add(rapid.IntRange(0, 2).Draw(t, "family"))
		for first := range i {
			if rapid.IntRange(0, 4).Draw(t, "edge") == 4 {
				graph.Require(order.Step(first), step)
			}
		}
	}
	graph.Seal()
	return graph
}

// Orders returns every sequence of all steps that the graph allows.
func Orders(graph *order.Graph) (orders [][]order.Step) {
	var extend func(done []order.Step)
	extend = func(done []order.Step) {
		if len(done) == graph.Len() {
			orders = append(orders, done)
		}
		pending := func(step order.Step) bool { return !slices.Contains(done, step) }
		for i := range graph.Len() {
			if step := order.Step(i); pending(step) && !slices.ContainsFunc(graph.Before(step), pending) {
				extend(append(slices.Clip(done), step))
			}
		}
	}
	extend(nil)
	return orders
}

// Main runs a package's tests with rapid seeded, so that every run is the same.
// Flags on the command line still win.
func Main(m *testing.M, checks int) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}
