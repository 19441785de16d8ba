package trial

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// runUnreached handles a command `a && b` in which a failure of a was passed over, so that b never ran. It runs those
// later parts, and returns the suites among them in which nothing is broken. results[i] is the result of checks[i].
func (t *Trial) runUnreached(
	ctx context.Context, checks []evidence.Check, results []evidence.Result, found *findings,
) ([]evidence.Check, error) {
	if t.ExpectFail && t.ChangesOnlyTests() {
		return nil, nil
	}
	var all []evidence.Check
	for i, c := range checks {
		if results[i].PassedOver == nil || results[i].Exit == 0 || c.Name.IsTasks() {
			continue
		}
		parts, err := t.partsAfterFailure(ctx, c)
		if err != nil {
			return nil, err
		}
		all = append(all, parts...)
	}
	return t.runFormer(ctx, all, found)
}

// partsAfterFailure returns the commands of an && chain that follow its first failure. Each is prefixed with the
// earlier commands that passed, such as a cd.
func (t *Trial) partsAfterFailure(ctx context.Context, c evidence.Check) ([]evidence.Check, error) {
	commands := shell.Chain(c.Command)
	var passed []string
	var parts []evidence.Check
	for i, command := range commands {
		isReached := len(passed) == i
		if isReached && i == len(commands)-1 {
			break
		}
		part := evidence.Check{Name: c.Name, Command: strings.Join(append(passed, command), " && ")}
		subject, err := t.subjectOf(ctx, part)
		if err != nil {
			return nil, err
		}
		// The part gets its own label, so that its pass is not recorded as a pass of the whole check.
		subject.Label = part.Masked().Command
		if !isReached {
			parts = append(parts, part)
		}
		if subject.Now.Exit == 0 {
			passed = append(passed, command)
		}
	}
	return parts, nil
}
