package prompt

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/search"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/submission"
)

// BriefRequest asks for the prompt of a task's current stage.
type BriefRequest struct {
	Task reply.TaskID
	// Expert names the seat, at a stage that a panel reviews. Empty means the first that has not reported.
	Expert string
	// Planner asks instead for the prompt that has a plan's tasks written, and Gate for that of its final review.
	Planner, Gate bool
	// ResultFile words the prompt for an agent that `notch run` starts, which writes its JSON there and makes no transition.
	ResultFile string
	// LastRefusal is why the last try did not count. At a stage that needs no agent, the prompt is then for one who mends that.
	LastRefusal string
}

// BriefResult is all that a fresh agent needs to take a task through its current stage.
type BriefResult struct {
	reply.Reply
	// Task is absent from a brief about the whole plan.
	Task  reply.Task `json:"task,omitzero"`
	Role  string     `json:"role"`
	Model string     `json:"model,omitempty"`
	Brief string     `json:"brief"`
}

// relatedLogs is how many earlier logs a brief points to.
const relatedLogs = 5

// Brief returns the prompt for the role of the task's stage. It runs no check and writes nothing.
func Brief(ctx context.Context, r *repo.Repo, request BriefRequest) (*BriefResult, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (*BriefResult, error) {
		switch {
		case request.Planner && request.Gate, (request.Planner || request.Gate) && request.Task != "":
			return nil, fault.BadInput(errcode.Usage, "give only one of TASK, --planner and --gate").WithFix("notch next")
		case request.Planner:
			return plannerBrief(s, request)
		case request.Gate:
			return gateBrief(ctx, s, request)
		}
		return taskBrief(ctx, s, request)
	})
}

func taskBrief(ctx context.Context, s *store.Snapshot, request BriefRequest) (*BriefResult, error) {
	task, state, err := s.Find(request.Task)
	if err != nil {
		return nil, err
	}
	if err := policy.RequireWorkable(s, task); err != nil {
		return nil, err
	}
	if err := state.RequireActive(); err != nil {
		return nil, err
	}
	expert := strings.ToLower(request.Expert)
	if owed := state.ExpertsOwed(); expert == "" && len(owed) > 0 {
		expert = owed[0]
		s.Note("This brief is for %s. Each of these needs its own, by --expert: %s.", expert, prose.SomeOf(owed))
	}
	if err := state.RequireExpert(expert); err != nil {
		return nil, err
	}
	b, stage := newBrief(s, task, state, expert), state.At()
	b.ResultFile, b.Setback = request.ResultFile, request.LastRefusal
	jobs := []string{policy.ForTask(stage.Brief, task), string(stage.Name), string(stage.Command)}
	if request.LastRefusal != "" && stage.Clerical() {
		jobs, b.Role, b.Shape = []string{"mend"}, policy.ForTask(state.Acting().AgentRole(), task), ""
	}
	briefChange(ctx, s, &b, task, state)
	if stage.Command == flow.Commit || stage.Command == flow.Land {
		b.Documents, b.Leverage, b.Reports = nil, nil, nil
	}
	if err := briefContext(ctx, s, &b, task, state); err != nil {
		return nil, err
	}
	if err := briefRelated(s, &b, task, state); err != nil {
		return nil, err
	}
	result, err := render(s, b, brief.Frame, jobs...)
	if err == nil {
		result.Task = describe.Task(s, task)
		result.Model = result.Task.Model
	}
	return result, err
}

// render fills in the frame around the first of the named jobs that has a template.
func render(s *store.Snapshot, b brief.Brief, frame string, jobs ...string) (*BriefResult, error) {
	text, err := brief.Render(b, s.Repo.Confined(s.Settings.Briefs), frame, jobs...)
	if err != nil {
		return nil, fault.BadInput(errcode.BadTemplate, "%s: %v", s.Settings.Briefs, err).WithFix("mend or remove that template, then: %s", strings.TrimSpace("notch brief "+b.Task))
	}
	return &BriefResult{Reply: reply.Reply{Next: []string{b.Command}}, Role: b.Role, Brief: text}, nil
}

func newBrief(s *store.Snapshot, task *plan.Task, state flow.Task, expert string) brief.Brief {
	stage, described := state.At(), describe.Task(s, task)
	b := brief.Brief{
		Plan: s.Name, PlanFile: s.Repo.Path(s.File), Request: s.Request(), Documents: readingList(s),
		Task: string(task.ID), Title: task.Title, Text: s.Plan.Text(task),
		Prompt: task.Prompt(), TestFocus: task.TestFocus(), Files: task.Files, Leverage: task.Leverage(),
		Stage: string(stage.Name), Role: described.Role, Dir: cmp.Or(described.Worktree, s.Repo.Home.Root),
		MayCommit: !state.Workflow.Uses(flow.Commit) && !state.Track.Judges, MayFail: state.Workflow.TakesResults(),
		Directions: state.Directions, Findings: state.Findings, Unconverged: state.Unconverged,
		Failed: state.Unmet, Reports: state.Reports, Waivers: state.Waivers, Steps: state.Steps, TestsTouched: state.TestsTouched,
		PassRate: stage.PassRate, Rubric: state.Rubric(), Shape: state.Shape(), Command: s.Runnable(state.Command(expert)),
	}
	if state.Red != nil && state.Last.Seq == state.Red.Seq {
		b.Failed = nil // those are meant to fail
	}
	b.Attempt, b.Attempts = state.Attempt()
	b.Rework, b.Reworks = state.Rework()
	b.Checks, _ = state.Due(stage, policy.ChecksUnder(s, task, s.Settings), false)
	b.Checks = slices.DeleteFunc(b.Checks, func(c flow.Check) bool { return c.Name.Reads() })
	if stage.Command == flow.WriteLog {
		b.Shape, b.Command = submission.LogShape, b.Command+" --from -"
	}
	if b.Rubric != nil {
		b.Grades, b.Verdicts, b.Account = b.Rubric.Grades, b.Rubric.Verdicts, state.Summary
		if i := slices.IndexFunc(b.Rubric.Experts, func(e flow.Expert) bool { return e.Name == expert }); i >= 0 {
			b.Expert = b.Rubric.Experts[i]
		}
	}
	for _, round := range state.Rounds {
		if len(round.Rubric.Experts) > 0 {
			b.PanelReport = s.Repo.Path(s.RoundPath(task, state, round))
		}
	}
	return b
}

// briefChange describes the code that checks last ran on. Its tree holds the new files too, which a plain `git diff` would not show.
func briefChange(ctx context.Context, s *store.Snapshot, b *brief.Brief, task *plan.Task, state flow.Task) {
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
	work, err := s.WorkBetween(ctx, from, code.Snapshot)
	if err != nil {
		s.Note("The task's change cannot be listed, since git no longer has its trees.")
		return
	}
	changes := reply.DiffOf(task, work)
	b.Diff, b.Changed = diffCommand(s, b.Dir, from, code.Snapshot, state.Claim.Since != "" || state.Claim.Branch == ""), changes.Files
	if state.Claim.Since == "" {
		b.Undeclared, b.Untouched = changes.Undeclared, changes.Untouched
	}
}

// diffCommand returns the command that shows a change. One that spans state commits has to leave their files out.
func diffCommand(s *store.Snapshot, dir string, from, to flow.Hash, spansState bool) string {
	words := []string{"git", "-C", dir, "diff", git.OID(from).Short(), git.OID(to).Short()}
	if spansState {
		words = append(words, "--")
		for _, name := range repo.StateFiles(s.Location) {
			words = append(words, ":!"+name)
		}
	}
	return shell.Join(words...)
}

// briefRelated adds the earlier logs and the discoveries that bear on a task whose code is still being written or judged.
func briefRelated(s *store.Snapshot, b *brief.Brief, task *plan.Task, state flow.Task) error {
	if state.At().Accepted() {
		return nil
	}
	b.Discoveries, b.MoreDiscoveries = discoveriesFor(s, task)
	plans, err := s.Repo.WithArchives(s.AllPlans())
	if err != nil {
		return err
	}
	logs, err := s.Repo.Logs(plans)
	if len(b.Upstream) > 0 || len(b.Earlier) > 0 {
		// The brief sums up this plan's own tasks already.
		logs = slices.DeleteFunc(logs, func(log search.Log) bool { return s.Owns(log.File) })
	}
	b.Related = search.Related(logs, slices.Concat(task.Files, task.Leverage()), s.Plan.Text(task), relatedLogs)
	for i := range b.Related {
		b.Related[i].File = s.Repo.Path(b.Related[i].File)
	}
	return err
}

// discoveriesFor returns what the board holds for a task's brief, and how many records did not fit.
func discoveriesFor(s *store.Snapshot, task *plan.Task) (lines []string, omitted int) {
	b, err := s.Repo.ReadBoard(s.Discoveries())
	if err != nil {
		s.Note("The discovery board cannot be read: %v.", err)
		return nil, 0
	}
	if len(b.Damage) > 0 {
		s.Note("%s:%d holds no record; `notch discoveries` names each such line.", s.Discoveries(), b.Damage[0].Line)
	}
	if len(b.Misread) > 0 {
		s.Note("%s:%d: %s.", s.Discoveries(), b.Misread[0], discovery.Misread)
	}
	// The brief has those of the task's own findings that are still open.
	b.Records = slices.DeleteFunc(b.Records, func(r board.Record) bool {
		return r.Vouched && r.Type == board.ReviewFinding && r.By(string(task.ID))
	})
	about := board.Interest{Tasks: append(task.ContextFrom(), string(task.ID)), Files: slices.Concat(task.Files, task.Leverage()), Text: s.Plan.Text(task)}
	for _, id := range task.DependsOn {
		about.Tasks = append(about.Tasks, string(id))
	}
	return b.Digest(about)
}

// readingList returns the documents beside the plan. Where none is required, the usual ones are still worth reading.
func readingList(s *store.Snapshot) []string {
	names := companions(s)
	for _, name := range slices.Concat(s.DocumentNames(), []string{"requirements.md", "design.md", "spec.md", "plan.md", "proposal.md"}) {
		if !s.Lacks(name) && !slices.Contains(names, s.Beside(name)) && s.Beside(name) != s.File {
			names = append(names, s.Beside(name))
		}
	}
	for i, name := range names {
		names[i] = s.Repo.Path(name)
	}
	return names
}

// companions returns the documents that the plan was written from, as slash paths of home: the
// REQUESTS.md of a PROGRESS.md, or the design that shares its name with a <name>.md.
func companions(s *store.Snapshot) []string {
	names := []string{"REQUESTS.md"}
	if path.Dir(s.File) != s.StateDir {
		design := strings.TrimSuffix(strings.TrimSuffix(s.Name, "-plan"), "-implementation") + "-design.md"
		names = []string{design, "../specs/" + design}
	}
	var files []string
	for _, name := range names {
		if !s.Lacks(name) {
			files = append(files, s.Beside(name))
		}
	}
	return files
}
