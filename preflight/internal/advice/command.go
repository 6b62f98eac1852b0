package advice

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tffit/tffit/internal/shell"
	"github.com/tffit/tffit/plan"
)

// A Command is the user's own apply. Suggested commands are variants of it.
type Command struct {
	// Engine is by default the one that made the plan.
	Engine string
	Chdir  string
	// Args stand in every command, and Scope in those that have no targets of their own.
	Args, Scope []string
	// ImpliedParallelism is the value for which a command needs no -parallelism, if there is one.
	ImpliedParallelism int
}

// line writes the command for a shell, with these variables set anew.
func (c Command) line(p *plan.Plan, vars map[string]int, targets []string, parallelism int) string {
	args := []string{cmp.Or(c.Engine, p.Engine, "terraform")}
	if c.Chdir != "" {
		args = append(args, "-chdir="+c.Chdir)
	}
	args = append(args, "apply")
	for _, arg := range c.Args {
		if !setsOneOf(arg, vars) {
			args = append(args, arg)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		args = append(args, "-var", fmt.Sprintf("%s=%d", name, vars[name]))
	}
	for _, target := range targets {
		args = append(args, "-target="+target)
	}
	if parallelism != c.ImpliedParallelism {
		args = append(args, fmt.Sprintf("-parallelism=%d", parallelism))
	}
	if len(targets) == 0 {
		args = append(args, c.Scope...)
	}
	for i, arg := range args {
		args[i] = quoted(arg)
	}
	return strings.Join(args, " ")
}

// quoted takes a -var that has no value from the shell, which stops if that has none either.
func quoted(arg string) string {
	name, isVar := strings.CutPrefix(arg, "-var=")
	if !isVar || strings.Contains(name, "=") {
		return shell.Word(arg)
	}
	return fmt.Sprintf(`%s"${%s?}"`, shell.Word(arg+"="), shell.Variable(name))
}

func setsOneOf(arg string, vars map[string]int) bool {
	assignment, isVar := strings.CutPrefix(arg, "-var=")
	name, _, _ := strings.Cut(assignment, "=")
	_, listed := vars[name]
	return isVar && listed
}
