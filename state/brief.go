package state

import (
	"cmp"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/search"
)

// BriefRequest asks for the prompt of a task's current stage.
type BriefRequest struct {
	Task TaskID
	// Expert names the seat, at a stage that a panel reviews. Empty means the first that has not reported.
	Expert string
	// Planner asks instead for the prompt that has a plan's tasks written, and Gate for that of its final review.
	Planner, Gate bool
	// ResultFile words the prompt for an agent that `notch run` starts, which writes its JSON there and makes no transition.
	ResultFile string
	// Setback is why the last try did not count. At a stage that needs no agent, the prompt is then for one who mends that.
	Setback string
}

// BriefResult is all that a fresh agent needs to take a task through its current stage.
type BriefResult struct {
	Reply
	// Task is absent from a brief about the whole plan.
	Task  Task   `json:"task,omitzero"`
	Role  string `json:"role"`
	Model string `json:"model,omitempty"`
	Brief string `json:"brief"`
}

// relatedLogs is how many earlier logs a brief points to.
const relatedLogs = 5

// Brief returns the prompt for the role of the task's stage. It runs no check and writes nothing.
func (r *Repo) Brief(request BriefRequest) (*BriefResult, error) {
	return onPlan(r, func(l *ledger) (*BriefResult, error) {
		switch {
		case request.Planner && request.Gate, (request.Planner || request.Gate) && request.Task != "":
			return nil, fault.New(fault.BadInput, "usage", "give only one of TASK, --planner and --gate").WithFix("notch next")
		case request.Planner:
			return l.plannerBrief(request)
		case request.Gate:
			return l.gateBrief(request)
		}
		return l.taskBrief(request)
	})
}

func (l *ledger) taskBrief(request BriefRequest) (*BriefResult, error) {
	task, state, err := l.find(request.Task)
	if err != nil {
		return nil, err
	}
	if err := l.requireWorkable(task); err != nil {
		return nil, err
	}
	if err := state.RequireActive(); err != nil {
		return nil, err
	}
	expert := strings.ToLower(request.Expert)
	if owed := state.ExpertsOwed(); expert == "" && len(owed) > 0 {
		expert = owed[0]
		l.note("This brief is for %s. Each of these needs its own, by --expert: %s.", expert, someOf(owed))
	}
	if err := state.RequireExpert(expert); err != nil {
		return nil, err
	}
	b, stage := l.brief(task, state, expert), state.At()
	b.ResultFile, b.Setback = request.ResultFile, request.Setback
	jobs := []string{forTask(stage.Brief, task), string(stage.Name), string(stage.Command)}
	if request.Setback != "" && stage.Clerical() {
		jobs, b.Role, b.Shape = []string{"mend"}, forTask(state.Acting().AgentRole(), task), ""
	}
	l.briefChange(&b, task, state)
	if stage.Command == flow.Commit || stage.Command == flow.Land {
		b.Documents, b.Leverage, b.Reports = nil, nil, nil
	}
	if err := l.briefContext(&b, task, state); err != nil {
		return nil, err
	}
	if err := l.briefRelated(&b, task, state); err != nil {
		return nil, err
	}
	result, err := l.render(b, brief.Frame, jobs...)
	if err == nil {
		result.Task = l.describe(task)
		result.Model = result.Task.Model
	}
	return result, err
}

// render fills in the frame around the first of the named jobs that has a template.
func (l *ledger) render(b brief.Brief, frame string, jobs ...string) (*BriefResult, error) {
	text, err := brief.Render(b, l.repo.confined(l.settings.Briefs), frame, jobs...)
	if err != nil {
		return nil, fault.New(fault.BadInput, "bad_template", "%s: %v", l.settings.Briefs, err).WithFix("mend or remove that template, then: %s", strings.TrimSpace("notch brief "+b.Task))
	}
	return &BriefResult{Reply: Reply{Next: []string{b.Command}}, Role: b.Role, Brief: text}, nil
}

func (l *ledger) brief(task *plan.Task, state flow.Task, expert string) brief.Brief {
	stage, described := state.At(), l.describe(task)
	b := brief.Brief{
		Plan: l.Name, PlanFile: l.repo.path(l.File), Request: l.request(), Documents: l.readingList(),
		Task: string(task.ID), Title: task.Title, Text: l.plan.Text(task),
		Prompt: task.Prompt(), TestFocus: task.TestFocus(), Files: task.Files, Leverage: task.Leverage(),
		Stage: string(stage.Name), Role: described.Role, Dir: cmp.Or(described.Worktree, l.repo.home.Root),
		MayCommit: !state.Workflow.Uses(flow.Commit) && !state.Track.Judges, MayFail: state.Workflow.TakesResults(),
		Directions: state.Directions, Findings: state.Findings, Unconverged: state.Unconverged,
		Failed: state.Unmet, Reports: state.Reports, Waivers: state.Waivers, Steps: state.Steps, TestsTouched: state.TestsTouched,
		PassRate: stage.PassRate, Rubric: state.Rubric(), Shape: state.Shape(), Command: l.address(state.Command(expert)),
	}
	if state.Red != nil && state.Last.Seq == state.Red.Seq {
		b.Failed = nil // those are meant to fail
	}
	b.Attempt, b.Attempts = state.Attempt()
	b.Rework, b.Reworks = state.Rework()
	b.Checks, _ = state.Due(stage, l.checksUnder(task, l.settings), false)
	b.Checks = slices.DeleteFunc(b.Checks, func(c flow.Check) bool { return c.Name.Reads() })
	if stage.Command == flow.WriteLog {
		b.Shape, b.Command = handin.LogShape, b.Command+" --from -"
	}
	if b.Rubric != nil {
		b.Grades, b.Verdicts, b.Account = b.Rubric.Grades, b.Rubric.Verdicts, state.Summary
		if i := slices.IndexFunc(b.Rubric.Experts, func(e flow.Expert) bool { return e.Name == expert }); i >= 0 {
			b.Expert = b.Rubric.Experts[i]
		}
	}
	for _, round := range state.Rounds {
		if len(round.Rubric.Experts) > 0 {
			b.PanelReport = l.repo.path(l.roundPath(task, state, round))
		}
	}
	return b
}

// briefChange describes the code that checks last ran on. Its tree holds the new files too, which a plain `git diff` would not show.
func (l *ledger) briefChange(b *brief.Brief, task *plan.Task, state flow.Task) {
	code := state.LastChecked
	if state.Evidence != nil {
		code = &state.Evidence.Code
	}
	if code == nil || state.Track.Judges {
		return
	}
	if n := len(state.Rounds); n > 0 && len(state.Findings) > 0 && state.At().Rubric != nil && state.Rounds[n-1].Tree == code.Tree {
		b.SameAsRound = n
	}
	from := cmp.Or(state.Claim.Since, code.Base)
	work, err := l.workBetween(from, code.Snapshot)
	if err != nil {
		l.note("The task's change cannot be listed, since git no longer has its trees.")
		return
	}
	changes := diffOf(task, work)
	b.Diff, b.Changed = l.diffCommand(b.Dir, from, code.Snapshot, state.Claim.Since != "" || state.Claim.Branch == ""), changes.Files
	if state.Claim.Since == "" {
		b.Undeclared, b.Untouched = changes.Undeclared, changes.Untouched
	}
}

// diffCommand returns the command that shows a change. One that spans state commits has to leave their files out.
func (l *ledger) diffCommand(dir string, from, to flow.Hash, spansState bool) string {
	words := []string{"git", "-C", dir, "diff", git.OID(from).Short(), git.OID(to).Short()}
	if spansState {
		words = append(words, "--")
		for _, name := range stateFiles(l.Location) {
			words = append(words, ":!"+name)
		}
	}
	return shell.Join(words...)
}

// briefRelated adds the earlier logs and the discoveries that bear on a task whose code is still being written or judged.
func (l *ledger) briefRelated(b *brief.Brief, task *plan.Task, state flow.Task) error {
	if state.At().Accepted() {
		return nil
	}
	b.Discoveries, b.MoreDiscoveries = l.discoveriesFor(task)
	plans, err := l.repo.withArchives(l.allPlans())
	if err != nil {
		return err
	}
	logs, err := l.repo.logs(plans)
	if len(b.Upstream) > 0 || len(b.Earlier) > 0 {
		// The brief sums up this plan's own tasks already.
		logs = slices.DeleteFunc(logs, func(log search.Log) bool { return l.Owns(log.File) })
	}
	b.Related = search.Related(logs, slices.Concat(task.Files, task.Leverage()), l.plan.Text(task), relatedLogs)
	for i := range b.Related {
		b.Related[i].File = l.repo.path(b.Related[i].File)
	}
	return err
}
