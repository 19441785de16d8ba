package trial

import (
	"context"
	"slices"
	"strings"

	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/compare"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/runner"
)

// replaced compares the commands that were recorded at the task's start with the current ones. It returns each
// replacement, and the former commands that must still run. A task's own command that was corrected need not, since
// plans are written before the code.
func (t *Trial) replaced() (all []evidence.Replacement, former []evidence.Check) {
	var current []evidence.Check
	for _, c := range append(policy.ProvingChecks(t.Settings), runner.WrittenChecks(t.Workspace.Task)...) {
		current = append(current, c.Masked())
	}
	added := slices.DeleteFunc(slices.Clone(current), t.wasRecorded)
	for _, old := range t.dueAtStart() {
		if slices.Contains(current, old) {
			continue
		}
		replacement := evidence.Replacement{Name: old.Name, Was: old.Command}
		if i := slices.IndexFunc(added, func(c evidence.Check) bool { return c.Name == old.Name }); i >= 0 {
			replacement.Now = added[i].Command
			added = slices.Delete(added, i, i+1)
		}
		all = append(all, replacement)
		if !old.Name.IsTasks() || replacement.Now == "" {
			former = append(former, old)
		}
	}
	return all, former
}

// dueAtStart returns the checks that this stage would have run when the task began.
func (t *Trial) dueAtStart() []evidence.Check {
	under := func(name evidence.CheckName) []evidence.Check {
		return slices.DeleteFunc(slices.Clone(t.State.Claim.Checks), func(c evidence.Check) bool {
			return c.Name != name && (name != evidence.OwnChecks || c.Name.Known())
		})
	}
	due, _ := t.State.Due(t.Stage, under, len(t.project.Changes) > 0) // with an error, there were none
	return due
}

// runFormer runs commands that were changed, removed or not reached, and adds what they show as broken to found. It
// returns the suites among them in which nothing is broken.
func (t *Trial) runFormer(ctx context.Context, former []evidence.Check, found *findings) ([]evidence.Check, error) {
	var suites []evidence.Check
	for _, recorded := range former {
		c, known := t.unmasked(recorded)
		if !known {
			// It cannot be run without its secret, so nothing shows that it would pass.
			found.lost = append(found.lost, compare.LabelOf(recorded))
			continue
		}
		subject, err := t.subjectOf(ctx, c)
		if err != nil {
			return nil, err
		}
		broken, err := subject.Broken(ctx)
		if err != nil {
			return nil, err
		}
		found.lost = append(found.lost, broken...)
		if subject.Kind == compare.Suite && len(broken) == 0 {
			suites = append(suites, c)
		}
	}
	return suites, nil
}

// unmasked recovers the unmasked form of a recorded command from the notch.toml of the task's base.
func (t *Trial) unmasked(recorded evidence.Check) (evidence.Check, bool) {
	if !strings.Contains(recorded.Command, shell.Masked) {
		return recorded, true
	}
	file, err := config.Parse(t.project.Old(config.FileName))
	if err != nil {
		return recorded, false
	}
	for _, c := range policy.ProvingChecks(file.For(t.Workspace.Snapshot.Name)) {
		if c.Masked() == recorded {
			return c, true
		}
	}
	return recorded, false
}
