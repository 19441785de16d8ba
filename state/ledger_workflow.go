package state

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/config"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
)

// workflow returns a built-in workflow, or one from a .toml file of the repository.
func (r *Repo) workflow(name string) (*flow.Workflow, error) {
	name = cmp.Or(name, flow.DefaultWorkflow)
	source, builtin := flow.Builtin(name)
	if !builtin {
		var err error
		if source, err = r.read(name); limit.Exceeded(err) != nil {
			return nil, badWorkflow(name, limit.TooLarge(limit.Settings))
		} else if err != nil || !isWorkflowFile(name) {
			return nil, unknownWorkflow(name).WithFix("set workflow = %q in %s", flow.DefaultWorkflow, config.FileName)
		}
	}
	w, err := r.memo.Workflow(source)
	if err == nil {
		err = knownLintRules(w)
	}
	if err != nil {
		return nil, badWorkflow(name, err)
	}
	return w, nil
}

func isWorkflowFile(name string) bool { return strings.HasSuffix(name, ".toml") && fs.ValidPath(name) }

// chooseWorkflow takes notch.toml's word, then the plan's own, or else goes by its layout. A plan
// keeps the workflow that it was approved under, so no edit of its files lightens it.
func (l *ledger) chooseWorkflow() (*flow.Workflow, error) {
	if name := l.settings.Workflow; name != "" {
		return l.repo.workflow(name)
	}
	if _, builtin := flow.Builtin(l.course.Workflow); builtin {
		return l.repo.workflow(l.course.Workflow)
	}
	if name := l.declaredWorkflow(); name != "" {
		return l.repo.workflow(name)
	}
	return l.repo.workflow(flow.Default(func(w *flow.Workflow) bool {
		return matchesAny(w.DefaultFor, l.File) && !slices.ContainsFunc(w.Documents, l.lacks) || l.castAs(w.DefaultRoles)
	}))
}

// requireReviewsKept refuses to go on under another workflow than one that reviewed the plan's last task, unless
// notch.toml or an approval says so. Otherwise an edit of the plan, which any agent may make, would drop the reviews.
func (l *ledger) requireReviewsKept() error {
	if l.settings.Workflow != "" || l.course.Workflow != "" {
		return nil
	}
	for _, task := range slices.Backward(l.plan.Tasks) {
		if task.Mark != plan.Done || task.IsParent() {
			continue
		}
		state, err := l.state(task.ID)
		if was := state.Workflow; err == nil && was != nil && was.Name != l.workflow.Name && (was.Uses(flow.HandInReview) || was.Judges()) {
			return fault.New(fault.NeedsHuman, "workflow_changed", "task %s ran under workflow %s, and the plan would now run %s. Undo that edit of the plan, or have a person name the workflow", task.ID, was.Name, l.workflow.Name).
				WithFix("set workflow under [plan.\"%s\"] in %s", shell.Prose(l.Name), config.FileName)
		} else if err != nil || was != nil {
			return err
		}
	}
	return nil
}

// castAs reports whether every task has one of the roles.
func (l *ledger) castAs(roles []string) bool {
	return len(roles) > 0 && len(l.plan.Tasks) > 0 &&
		!slices.ContainsFunc(l.plan.Tasks, func(t *plan.Task) bool { return !t.IsParent() && !flow.Among(roles, t.Role()) })
}

// track returns the way through the workflow that the task would take if it started now.
func (l *ledger) track(task *plan.Task) flow.Track {
	candidate := flow.Candidate{ID: string(task.ID), Role: task.Role()}
	if task.PhaseReview() {
		candidate.Traits = append(candidate.Traits, flow.PhaseReview)
	}
	if task.TDDSkip() {
		candidate.Traits = append(candidate.Traits, flow.TDDSkip)
	}
	return l.workflow.TrackFor(candidate)
}

// forTask fills in a stage's role or brief. A task's own role is a name only if it is one word.
func forTask(text string, task *plan.Task) string {
	if !strings.Contains(text, "{") {
		return text
	}
	role := strings.ToLower(task.Role())
	if role == "" || strings.Trim(role, "abcdefghijklmnopqrstuvwxyz0123456789-_") != "" {
		role = "worker"
	}
	return strings.NewReplacer("{role}", role, "{domain}", string(assess(task).Domain)).Replace(text)
}

// phaseName returns the task's phase as a part of a file's or a branch's name.
func phaseName(task *plan.Task) string { return git.RefName(cmp.Or(task.Phase, "1")) }
