package trial

import (
	"context"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/flow/evidence"
)

// runUnreached runs the parts of `a && b` that a failure which was passed over has kept from running, and returns the
// suites among them that hold. results goes with checks.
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

// partsAfterFailure tries a chain's commands in order. Each comes after those that have passed, such as a cd.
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
		// A part that passes must not stand for the whole check.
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
