package query

import (
	"context"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/state/discovery"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/describe"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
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
	return onHistory(r, func(h history) (*ExportResult, error) {
		s := h.snapshot
		events, err := describe.PlanEvents(s)
		if err != nil {
			return nil, err
		}
		found, err := r.ReadBoard(s.Discoveries())
		if err != nil {
			return nil, err
		}
		records := slices.DeleteFunc(found.Records, func(r board.Record) bool { return r.Replaced })
		overall := h.board(ctx)
		x := &ExportResult{
			Reply: overall.Reply, Time: time.Now().UTC(), Progress: overall.Progress, Order: order(s), Events: events,
			Discoveries: discovery.DiscoveriesOf(records), Unread: len(found.Damage),
		}
		if s.PlanState.Gated != nil {
			x.Gate = reply.GateStepsOf(s.PlanState.Gated.Final.Steps)
		}
		x.Tasks = h.exportTasks(ctx, overall.Tasks, x.Time)
		x.Requirements = requirements(s)
		x.Stays = sumStays(s.Workflow, x.Tasks)
		x.forgetMachine()
		return x, nil
	})
}

// exportTasks pairs cards with tasks by their lines, since an ID may be repeated.
func (h history) exportTasks(ctx context.Context, cards []Card, now time.Time) []ExportedTask {
	commits := h.snapshot.LandedCommits(ctx, slices.Collect(maps.Values(h.snapshot.Replayed))...)
	exported := []ExportedTask{}
	for _, task := range h.snapshot.Plan.Tasks {
		if len(cards) > 0 && cards[0].Line == task.Line {
			exported = append(exported, ExportedTask{
				TaskDetail: detail(h.snapshot, task, cards[0], h.timeline(task.ID), now),
				Log:        readLog(h.snapshot.Repo, cards[0].Log),
			})
			exported[len(exported)-1].Commit = string(commits[task.ID])
			cards = cards[1:]
		}
	}
	return exported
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

func sumStays(workflow *flow.Workflow, tasks []ExportedTask) []describe.StageTime {
	var stays []describe.StageTime
	for _, stage := range workflow.Stages {
		stays = append(stays, describe.StageTime{Stage: reply.Stage(stage.Name), Status: reply.StatusInProgress})
	}
	for _, task := range tasks {
		for _, stay := range task.Stays {
			stays = describe.AddStay(stays, stay)
		}
	}
	return slices.DeleteFunc(stays, func(s describe.StageTime) bool { return s.Visits == 0 })
}

// forgetMachine removes the paths that mean nothing elsewhere.
func (x *ExportResult) forgetMachine() {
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
