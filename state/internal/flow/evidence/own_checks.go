package evidence

import (
	"regexp"
	"slices"
	"sync"

	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
)

// OwnChecks stands, in a list of names, for all the checks that the project has named itself, such as typecheck.
const OwnChecks CheckName = "*"

// ownName allows nothing that a shell, a path or Markdown would make something of.
var ownName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_:-]{0,63}$`) })

// IsOwn reports whether a project may give the name to a check of its own.
func (n CheckName) IsOwn() bool {
	taken := append(knownChecks(), E2ESetup, E2ETeardown, "config") // the last is the name of a gate
	return !slices.Contains(taken, n) && ownName().MatchString(string(n))
}

// Listable reports whether a workflow may ask for the check. A mistyped name would never run, and nobody would know.
func (n CheckName) Listable() bool {
	isSlip := func(known CheckName) bool { return prose.IsTypoOf(string(n), string(known)) }
	return n.Known() && n != CheckSetup || n.IsOwn() && !slices.ContainsFunc(knownChecks(), isSlip)
}

// WithImpliedChecks adds build and the project's own checks to a list that has lint. They follow the tests, so that
// those see none of their output, and precede the task's own commands, which may need it.
func WithImpliedChecks(checks []CheckName) []CheckName {
	lint := slices.Index(checks, CheckLint)
	if lint < 0 {
		return checks
	}
	more := sets.Without([]CheckName{CheckBuild, OwnChecks}, func(n CheckName) bool {
		return slices.Contains(checks, n)
	})
	after := max(lint, slices.Index(checks, CheckTest)) + 1
	return slices.Concat(checks[:after], more, checks[after:])
}
