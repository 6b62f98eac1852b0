// Package shell writes the commands that tffit suggests.
package shell

import (
	"regexp"
	"strings"
)

// Word quotes a word for a POSIX shell, if it needs that.
func Word(word string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./:,@"
	if word != "" && strings.Trim(word, plain) == "" {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

var notInName = regexp.MustCompile(`\W`)

// Variable returns the name of the shell's variable that stands for one of a configuration.
func Variable(name string) string { return "TF_VAR_" + notInName.ReplaceAllString(name, "_") }
