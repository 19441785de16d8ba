package check

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Programs returns the programs that a command will certainly look up on PATH. It stops at anything that cannot be
// decided without running the command: a change of PATH, a sourced file, a condition, a loop or a function.
func Programs(command string) []string {
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return nil
	}
	var programs []string
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.IfClause, *syntax.CaseClause, *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
			return programs
		case *syntax.Assign:
			if setsPath(node) {
				return programs
			}
		case *syntax.CallExpr:
			name := calledBy(node)
			if slices.Contains([]string{".", "source", "eval"}, name) {
				return programs
			}
			// A path may be one that setup makes.
			if name != "" && !strings.ContainsAny(name, `/\`) && !slices.Contains(programs, name) {
				programs = append(programs, name)
			}
		}
	}
	return programs
}

func setsPath(a *syntax.Assign) bool { return a.Name != nil && a.Name.Value == "PATH" }

// calledBy returns the name of the program, or "" if it or the PATH that finds it is not plain to see.
func calledBy(call *syntax.CallExpr) string {
	if len(call.Args) == 0 || slices.ContainsFunc(call.Assigns, setsPath) {
		return ""
	}
	return call.Args[0].Lit()
}

// Absent returns those of the programs that bash cannot find. It runs none of them, and fails only without bash.
func Absent(ctx context.Context, programs []string) ([]string, error) {
	const script = `for name; do type -t -- "$name" >/dev/null || echo "$name"; done`
	out, err := exec.CommandContext(ctx, "bash", append([]string{"-c", script, "bash"}, programs...)...).Output()
	return strings.Fields(string(out)), err
}
