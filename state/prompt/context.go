package prompt

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/brief"
	"github.com/notch/notch/state/internal/deliverable"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/evidence"
	"github.com/notch/notch/state/internal/flow/grading"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/policy"
	"github.com/notch/notch/state/internal/search"
	"github.com/notch/notch/state/internal/store"
)

const (
	earlierTasks = 10 // how many of the finished tasks a brief sums up
	relatedLogs  = 5  // how many earlier logs it points to
)

// addContext adds what other tasks have handed in or produced, and what this one must produce or run.
func (p taskPrompt) addContext(ctx context.Context) error {
	s, task, state, b := p.snapshot, p.task, p.state, p.brief
	if state.Workflow.TakesResults() {
		upstream, err := accounts(s, s.Plan.Context(task))
		if err != nil {
			return err
		}
		b.Upstream = upstream
	}
	inFolder := func(name string) string { return filepath.Join(b.Dir, s.Beside(name)) }
	for _, name := range policy.UpstreamArtifacts(s, task) {
		b.Documents = append(b.Documents, inFolder(name))
	}
	checks := state.At().Checks
	if slices.Contains(checks, evidence.CheckArtifact) {
		for _, name := range task.Produces() {
			rules := deliverable.For(state.Workflow.Artifacts, name).Describe()
			b.Produces = append(b.Produces, brief.Artifact{Path: inFolder(name), Rules: rules})
		}
	}
	if part, ok := state.Part(); ok {
		b.StepNumber, b.StepCount = state.PartsDone+1, len(state.Parts)
		b.Step = &deliverable.Step{ID: part.ID}
		steps := policy.PlannedSteps(s, git.Checkout{Root: b.Dir}, state.Track)
		if i := slices.IndexFunc(steps, func(step deliverable.Step) bool { return step.ID == part.ID }); i >= 0 {
			b.Step = &steps[i]
		}
	}
	if b.Rubric != nil {
		p.addRewrite(ctx)
	}
	switch {
	case state.Track.Covers(workflow.ItsPhase) && !state.At().Accepted():
		return p.addPhase()
	case state.Track.FollowsCode:
		return p.addReviewedChange(ctx)
	case slices.Contains(checks, evidence.CheckRun):
		return p.addRuns()
	case b.Rubric != nil:
		p.addOutputs()
	}
	return nil
}

// addPhase tells the review of a phase what the phase was to deliver.
func (p taskPrompt) addPhase() (err error) {
	s := p.snapshot
	tasks := slices.DeleteFunc(slices.Clone(s.Plan.Tasks), func(t *plan.Task) bool {
		return t.PhaseIndex != p.task.PhaseIndex || t.PhaseReview() || t.IsParent() || t.Mark != plan.Done
	})
	p.brief.Phase = s.Plan.PhaseHeadings()[p.task.Phase]
	p.brief.Scope, err = accounts(s, tasks)
	return err
}

// addRelated adds the earlier logs and the discoveries that bear on a task whose code has yet to be accepted.
func (p taskPrompt) addRelated() error {
	s, b := p.snapshot, p.brief
	if p.state.At().Accepted() {
		return nil
	}
	p.addDiscoveries(func(board.Record) bool { return false })
	plans, err := s.Repo.WithArchives(s.AllPlans())
	if err != nil {
		return err
	}
	logs, err := s.Repo.Logs(plans)
	if err != nil {
		return err
	}
	if len(b.Upstream) > 0 || len(b.Earlier) > 0 {
		// The brief sums up this plan's own tasks already.
		logs = slices.DeleteFunc(logs, func(log search.Log) bool { return s.Owns(log.File) })
	}
	if len(b.Scope) > 0 {
		// The brief already lists the tasks of the phase.
		logs = slices.DeleteFunc(logs, func(log search.Log) bool { return s.Owns(log.File) && p.inScope(log.Task) })
	}
	about := p.interest()
	b.Related = search.Related(logs, about.Files, about.Text, relatedLogs)
	for i := range b.Related {
		b.Related[i].File = s.Repo.Path(b.Related[i].File)
	}
	return nil
}

func (p taskPrompt) inScope(id string) bool {
	return slices.ContainsFunc(p.brief.Scope, func(a brief.Account) bool { return a.Task == id })
}

// interest says what the task is about, and which tasks it builds on.
func (p taskPrompt) interest() board.Interest {
	task := p.task
	about := board.Interest{
		Tasks: append(task.ContextFrom(), string(task.ID)),
		Files: slices.Concat(task.Files, task.Leverage()),
		Text:  p.snapshot.Plan.Text(task),
	}
	for _, id := range task.DependsOn {
		about.Tasks = append(about.Tasks, string(id))
	}
	return about
}

// addDiscoveries adds the discoveries relevant to the task, except those for which known is true. An unreadable board
// only adds a note.
func (p taskPrompt) addDiscoveries(known func(board.Record) bool) {
	s := p.snapshot
	found, err := s.Repo.ReadBoard(s.Discoveries())
	if err != nil {
		s.Note("The discovery board cannot be read: %v.", err)
		return
	}
	if len(found.Damage) > 0 {
		s.Note("%s:%d holds no record; `notch discoveries` names each such line.",
			s.Discoveries(), found.Damage[0].Line)
	}
	if len(found.Misread) > 0 {
		s.Note("%s:%d: %s.", s.Discoveries(), found.Misread[0], discovery.Misread)
	}
	// The task's own open findings appear elsewhere in the brief.
	settled := settledFindings(s)
	found.Records = slices.DeleteFunc(found.Records, func(r board.Record) bool {
		isOver := r.Vouched && r.Type == board.ReviewFinding && (r.By(string(p.task.ID)) || settled(r))
		return known(r) || isOver || p.hasAsFinding(r)
	})
	p.brief.Discoveries, p.brief.MoreDiscoveries = found.Digest(p.interest())
}

// hasAsFinding reports whether the record repeats a finding that sent the task back, which the brief already lists.
func (p taskPrompt) hasAsFinding(r board.Record) bool {
	if !r.Vouched || !r.By(p.state.SentBackBy) || len(p.state.Findings) == 0 {
		return false
	}
	isSame := func(finding grading.Finding) bool { return finding.Issue == r.Description() }
	return r.Type == board.QualityGate || r.Type == board.ReviewFinding && slices.ContainsFunc(p.state.Findings, isSame)
}

// settledFindings returns a filter for posted findings that a later round of the same review did not raise again.
func settledFindings(s *store.Snapshot) func(board.Record) bool {
	standing := map[plan.ID]map[string]bool{}
	return func(r board.Record) bool {
		task := s.Plan.Task(plan.ID(cmp.Or(r.Task, r.Worker)))
		if task == nil {
			return false
		}
		if _, known := standing[task.ID]; !known {
			state, _ := s.TaskState(task.ID) // a damaged journal is reported when its task is named
			standing[task.ID] = lastPosted(state)
		}
		return standing[task.ID] != nil && !standing[task.ID][r.Description()]
	}
}

// lastPosted returns the issues of the last round that posts its findings, or nil if there was none.
func lastPosted(state flow.Task) map[string]bool {
	for _, round := range slices.Backward(state.Rounds) {
		if round.Stage.Posts != workflow.PostFindings {
			continue
		}
		issues := map[string]bool{}
		for _, finding := range round.Findings() {
			issues[finding.Issue] = true
		}
		return issues
	}
	return nil
}
