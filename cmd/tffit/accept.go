package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tffit/tffit/preflight"
)

// acceptFlags say what must not stop the apply.
type acceptFlags struct {
	ignore    []preflight.Ignore
	unchecked []string
	risk      bool
}

func (f *acceptFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.Func("ignore", "accept the findings of `RULE`, or with RULE:ADDRESS those about one resource or module", eachItem(f.addIgnore))
	flags.Func("allow-unchecked", "accept that `RULE` could not be checked", eachItem(func(rule string) error {
		f.unchecked = append(f.unchecked, rule)
		_, err := findRule(rule)
		return err
	}))
	flags.BoolVar(&f.risk, "allow-risk", false, "accept what order or a race decides")
	completeWith(command, "ignore", ruleNames())
	completeWith(command, "allow-unchecked", ruleNames())
}

func (f *acceptFlags) addIgnore(text string) error {
	rule, address, narrowed := strings.Cut(text, ":")
	if _, err := findRule(rule); err != nil {
		return err
	}
	// An empty shell variable must not widen it to the whole rule.
	if address = strings.TrimSpace(address); narrowed && address == "" {
		return fmt.Errorf("%q names no address; write RULE or RULE:ADDRESS", text)
	}
	f.ignore = append(f.ignore, preflight.Ignore{Rule: rule, Address: address})
	return nil
}

// eachItem lets a flag take a list.
func eachItem(take func(string) error) func(string) error {
	return func(list string) error {
		for _, item := range splitList(list) {
			if err := take(item); err != nil {
				return err
			}
		}
		return nil
	}
}

// splitList cuts at commas and line ends, but not inside the key of an address.
func splitList(list string) (items []string) {
	start, quoted := 0, false
	cut := func(end int) {
		if item := strings.TrimSpace(list[start:end]); item != "" {
			items = append(items, item)
		}
		start = end + 1
	}
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case c == '\\' && quoted:
			i++
		case c == '"':
			quoted = !quoted
		case (c == ',' || c == '\n') && !quoted:
			cut(i)
		}
	}
	cut(len(list))
	return items
}
