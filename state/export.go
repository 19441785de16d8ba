package state

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/state/internal/board"
)

// ExportResult is a plan with all its proof, as it stood at Time. It names no worktree, and holds no check's output.
type ExportResult struct {
	Reply
	Time     time.Time    `json:"ts"`
	Progress PlanProgress `json:"progress"`
	Order
	Tasks []ExportedTask `json:"tasks"`
	// Stays sums up those of the tasks, the stages in the workflow's order.
	Stays []StageTime `json:"stays"`
	// Events is the plan's own history, and Gate the steps of its last final gate.
	Events []Event    `json:"events"`
	Gate   []GateStep `json:"gate,omitempty"`
	// Discoveries leaves out the records that later ones have replaced. Unread counts the lines that hold none.
	Discoveries []Discovery `json:"discoveries"`
	Unread      int         `json:"unread_discoveries,omitempty"`
}

// ExportedTask is a task's TaskDetail with the text of its implementation log.
type ExportedTask struct {
	TaskDetail
	Log string `json:"log,omitempty"`
}

// Export gathers all that is on record of a plan.
func (r *Repo) Export() (*ExportResult, error) {
	return onPlan(r, func(l *ledger) (*ExportResult, error) {
		timelines, err := l.timelines(nil)
		if err != nil {
			return nil, err
		}
		own, err := l.planEvents()
		if err != nil {
			return nil, err
		}
		found, err := r.readBoard(l.Discoveries())
		if err != nil {
			return nil, err
		}
		overall := l.board(timelines)
		x := &ExportResult{Reply: overall.Reply, Time: time.Now().UTC(), Progress: overall.Progress, Order: l.order(), Tasks: []ExportedTask{}, Events: own}
		if l.course.Gated != nil {
			x.Gate = gateStepsOf(l.course.Gated.Final.Steps)
		}
		cards := overall.Tasks
		for _, task := range l.plan.Tasks {
			if len(cards) > 0 && cards[0].Line == task.Line {
				x.Tasks = append(x.Tasks, ExportedTask{TaskDetail: l.detail(task, cards[0], timelines[task.ID], x.Time), Log: r.readLog(cards[0].Log)})
				cards = cards[1:]
			}
		}
		x.Discoveries = discoveriesOf(slices.DeleteFunc(found.Records, func(r board.Record) bool { return r.Replaced }))
		x.Unread = len(found.Damage)
		x.Stays = l.sumStays(x.Tasks)
		x.forgetMachine()
		return x, nil
	})
}

// readLog returns the beginning of a log. It follows no link, since an export is made to be passed on.
func (r *Repo) readLog(name string) string {
	const most = 16 << 10
	if name == "" {
		return ""
	}
	if info, err := os.Lstat(r.path(name)); err != nil || !info.Mode().IsRegular() || r.confine(name) != nil {
		return "(not a plain file)"
	}
	file, err := os.Open(r.path(name))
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

func (l *ledger) sumStays(tasks []ExportedTask) []StageTime {
	var stays []StageTime
	for _, stage := range l.workflow.Stages {
		stays = append(stays, StageTime{Stage: Stage(stage.Name), Status: StatusInProgress})
	}
	for _, task := range tasks {
		for _, stay := range task.Stays {
			stays = addStay(stays, stay)
		}
	}
	return slices.DeleteFunc(stays, func(s StageTime) bool { return s.Visits == 0 })
}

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
