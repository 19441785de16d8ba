package work

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/disk"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/runner"
	"github.com/notch/notch/state/internal/workspace"
)

// earlierPass returns the journal's pass of the check on the working files.
func earlierPass(
	w *workspace.Workspace, state flow.Task, stage *workflow.Stage, c evidence.Check,
) (evidence.Result, bool) {
	tree := flow.Hash(w.Files.Code)
	result, found := state.Passed(stage, c, tree)
	if c.Masked() == c {
		return result, found
	}
	// An older notch recorded the command as it was written.
	if found {
		return runner.WithoutSecrets(result, nil), true
	}
	result, found = state.Passed(stage, c.Masked(), tree)
	output, err := os.ReadFile(maskedPassPath(w, c))
	return result, found && err == nil && string(output) == result.Output
}

// noteMaskedPasses records locally which unmasked command each masked pass came from. Two commands that differ only in
// a secret look the same in the journal, and a pass of one must not be reused for the other.
func noteMaskedPasses(w *workspace.Workspace, ran checkResults) error {
	for i, result := range ran.results {
		if result.Check == ran.asked[i] || result.Reused || result.Outcome() != evidence.Passed {
			continue
		}
		if err := disk.Replace(maskedPassPath(w, ran.asked[i]), []byte(result.Output)); err != nil {
			return err
		}
	}
	return nil
}

// maskedPassPath names the file that holds the digest of the check's output, if it has passed on the working files.
func maskedPassPath(w *workspace.Workspace, c evidence.Check) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s %q %q", w.Files.Code, c.Command, c.Prints))
	return filepath.Join(w.Snapshot.Local.OutputDir(w.Task.ID), fmt.Sprintf("%x.passed", sum[:16]))
}
