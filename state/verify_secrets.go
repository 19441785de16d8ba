package state

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// masked returns a check as it goes on record.
func masked(c flow.Check) flow.Check {
	if c.Name.Reads() {
		return c
	}
	return flow.Check{Name: c.Name, Command: shell.Mask(c.Command), Prints: shell.SecretsOf(c.Command).Hide(c.Prints)}
}

// secretsFor returns the secrets that a check may echo: its own, and those that another command has left in its reach.
func (l *ledger) secretsFor(id plan.ID, c flow.Check, settings config.Settings) shell.Secrets {
	checks := settings.Checks
	commands := []string{
		c.Command, checks.Setup, checks.Format, checks.Lint, checks.Test, checks.Build, checks.Integration,
		checks.E2ESetup, checks.E2E, checks.E2ETeardown, settings.Smoke.Start,
	}
	for _, probe := range settings.Smoke.Probes {
		commands = append(commands, shell.Quote(probe.Path))
	}
	if l.plan != nil && l.plan.Task(id) != nil {
		for _, own := range writtenChecks(l.plan.Task(id)) {
			commands = append(commands, own.Command)
		}
	}
	return shell.SecretsOf(commands...)
}

// withoutSecrets masks a result's command, and all that the result took from the output.
func withoutSecrets(result flow.Result, secrets shell.Secrets) flow.Result {
	result.Check = masked(result.Check)
	result.Detail = secrets.Hide(result.Detail)
	for i, name := range result.Failing {
		result.Failing[i] = secrets.Hide(name)
	}
	return result
}

// earlierPass returns the journal's pass of the check on the working files.
func (w *workspace) earlierPass(state flow.Task, stage *flow.Stage, c flow.Check) (flow.Result, bool) {
	tree := flow.Hash(w.Code)
	result, found := state.Passed(stage, c, tree)
	if masked(c) == c {
		return result, found
	}
	// An older notch recorded the command as it was written.
	if found {
		return withoutSecrets(result, nil), true
	}
	result, found = state.Passed(stage, masked(c), tree)
	output, err := os.ReadFile(w.maskedPassPath(c))
	return result, found && err == nil && string(output) == result.Output
}

// noteMaskedPasses notes, on this machine alone, which commands the masked passes of a gate stand for.
// Two that differ only in a secret read the same in the journal, and a pass of one says nothing of the other.
func (w *workspace) noteMaskedPasses(g gateRun) error {
	for i, result := range g.results {
		if result.Check == g.asked[i] || result.Reused || result.Outcome() != flow.Passed {
			continue
		}
		if err := replaceFile(w.maskedPassPath(g.asked[i]), []byte(result.Output)); err != nil {
			return err
		}
	}
	return nil
}

// maskedPassPath names the file that holds the digest of the check's output, if it has passed on the working files.
func (w *workspace) maskedPassPath(c flow.Check) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", w.Code, c.Command, c.Prints))
	return filepath.Join(w.outputDir(w.task.ID), fmt.Sprintf("%x.passed", sum[:16]))
}
