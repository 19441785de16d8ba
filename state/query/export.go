package query

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
)

// ExportResult is a plan with all its proof, as it stood at Time. It names no worktree, and holds no check's output.
type ExportResult struct {
	reply.Reply
	Time     time.Time    `json:"ts"`
	Progress PlanProgress `json:"progress"`
	Order
	Tasks        []ExportedTask `json:"tasks"`
	Requirements []Requirement  `json:"requirements"`
	// Stays sums up those of the tasks, the stages in the workflow's order.
	Stays []describe.StageTime `json:"stays"`
	// Events is the plan's own history, and Gate the steps of its last final gate.
	Events []describe.Event `json:"events"`
	Gate   []reply.GateStep `json:"gate,omitempty"`
	// Discoveries leaves out the records that later ones have replaced. Unread counts the lines that hold none.
	Discoveries []discovery.Discovery `json:"discoveries"`
	Unread      int                   `json:"unread_discoveries,omitempty"`
}

// ExportedTask is a task's TaskDetail with the text of its implementation log.
type ExportedTask struct {
	TaskDetail
	Log string `json:"log,omitempty"`
}

// Export gathers all that is on record of a plan.
func Export(ctx context.Context, r *repo.Repo) (*ExportResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*ExportResult, error) {
		events, err := describe.PlanEvents(s)
		if err != nil {
			return nil, err
		}
		found, err := r.ReadBoard(s.Discoveries())
		if err != nil {
			return nil, err
		}
		records := slices.DeleteFunc(found.Records, func(r board.Record) bool { return r.Replaced })
		x := &ExportResult{
			Time: time.Now().UTC(), Order: order(s), Events: events,
			Discoveries: discovery.DiscoveriesOf(records), Unread: len(found.Damage),
		}
		if s.PlanState.Gated != nil {
			x.Gate = reply.GateStepsOf(s.PlanState.Gated.Final.Steps)
		}
		if err := x.addTasks(ctx, s); err != nil {
			return nil, err
		}
		x.Reply = firstCommand(s)
		x.Stays = sumStays(s.Workflow, x.Tasks)
		x.dropLocalPaths()
		return x, nil
	})
}

// addTasks adds the tasks that have a card, and what is summed up from them.
func (x *ExportResult) addTasks(ctx context.Context, s *store.Snapshot) error {
	traces := make([]store.Trace, len(s.Plan.Tasks))
	all, err := describe.Survey(s, describe.WithChecks, func(task *plan.Task, t describe.Timeline) ExportedTask {
		traces[task.Index] = s.TraceOf(t.State)
		card := ownCard(s, task, t)
		return ExportedTask{TaskDetail: detail(s, task, card, t, x.Time), Log: readLog(s.Repo, card.Log)}
	})
	if err != nil {
		return err
	}
	commits := s.LandedCommits(ctx, traces)
	cards := make([]Card, len(all))
	for i := range all {
		cards[i] = all[i].Task
	}
	x.Requirements = requirements(s, cards)
	cards = boardCards(s, cards)
	x.Progress = progress(ctx, s, cards)
	x.Tasks = all[:0]
	for i, commit := range commits {
		if exported := all[i]; hasCard(s.Plan.Tasks[i]) {
			exported.Task = cards[len(x.Tasks)]
			exported.Commit = string(commit)
			x.Tasks = append(x.Tasks, exported)
		}
	}
	return nil
}

// readLog returns the beginning of a log. It follows no link, since an export is made to be passed on.
func readLog(r *repo.Repo, name string) string {
	const most = 16 << 10
	if name == "" {
		return ""
	}
	if info, err := os.Lstat(r.Path(name)); err != nil || !info.Mode().IsRegular() || r.Confine(name) != nil {
		return "(not a plain file)"
	}
	file, err := os.Open(r.Path(name))
	if err != nil {
		return "(cannot be read)"
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, most+1))
	if len(data) > most {
		return strings.ToValidUTF8(string(data[:most]), "") + "\n(cut short)"
	}
	return string(data)
}

func sumStays(definition *workflow.Workflow, tasks []ExportedTask) []describe.StageTime {
	var stays []describe.StageTime
	for _, stage := range definition.Stages {
		stays = append(stays, describe.StageTime{Stage: reply.Stage(stage.Name), Status: reply.StatusInProgress})
	}
	for _, task := range tasks {
		for _, stay := range task.Stays {
			stays = describe.AddStay(stays, stay)
		}
	}
	return slices.DeleteFunc(stays, func(s describe.StageTime) bool { return s.Visits == 0 })
}

// dropLocalPaths removes the paths that mean nothing elsewhere.
func (x *ExportResult) dropLocalPaths() {
	for i := range x.Tasks {
		x.Tasks[i].Task.Worktree = ""
	}
	for i := range x.Progress.Attention {
		x.Progress.Attention[i].Worktree = ""
	}
	if file := x.Progress.File; filepath.IsAbs(file) {
		x.Progress.File = filepath.Base(file)
		for i := range x.Progress.Diagnostics {
			x.Progress.Diagnostics[i].File = x.Progress.File
		}
	}
}
