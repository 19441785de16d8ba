package evidence

import (
	"slices"

	"github.com/notch/notch/internal/lazy"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/sets"
)

// OwnChecks stands, in a list of names, for all the checks that the project has named itself, such as typecheck.
const OwnChecks CheckName = "*"

// ownName allows no character that is special in a shell, a path or Markdown.
var ownName = lazy.Regexp(`^[A-Za-z][A-Za-z0-9_:-]{0,63}$`)

// IsOwn reports whether a project may give the name to a check of its own.
func (n CheckName) IsOwn() bool {
	taken := append(knownChecks(), E2ESetup, E2ETeardown, "config") // the last is the name of a gate
	return !slices.Contains(taken, n) && ownName().MatchString(string(n))
}

// Listable reports whether a workflow may list the check. A likely typo of a built-in name is refused, since that check
// would silently never run.
func (n CheckName) Listable() bool {
	isSlip := func(known CheckName) bool { return prose.IsTypoOf(string(n), string(known)) }
	return n.Known() && n != CheckSetup || n.IsOwn() && !slices.ContainsFunc(knownChecks(), isSlip)
}

// WithImpliedChecks adds build and the project's own checks to a list that has lint. They go after the tests, which
// must not depend on their output, and before the task's own commands, which may.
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
