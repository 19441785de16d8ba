package state

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Export is a plan with all its proof, as it stood at Time. It names no worktree, and holds no check's output.
type Export struct {
	Reply
	Time     time.Time `json:"ts"`
	Progress Progress  `json:"progress"`
	Order
	Tasks []Exhibit `json:"tasks"`
	// Stays sums up those of the tasks, the stages in the workflow's order.
	Stays []Stay `json:"stays"`
	// Events is the plan's own history, and Gate the steps of its last final gate.
	Events []Event `json:"events"`
	Gate   []Step  `json:"gate,omitempty"`
	// Discoveries leaves out the records that later ones have replaced. Unread counts the lines that hold none.
	Discoveries []Discovery `json:"discoveries"`
	Unread      int         `json:"unread_discoveries,omitempty"`
}

// Exhibit is a task's Account with the text of its implementation log.
type Exhibit struct {
	Account
	Log string `json:"log,omitempty"`
}

// Export gathers all that is on record of a plan.
func (r *Repo) Export() (*Export, error) {
	return onPlan(r, func(l *ledger) (*Export, error) {
		timelines, err := l.timelines(nil)
		if err != nil {
			return nil, err
		}
		own, err := l.journals.Events("_plan")
		if err != nil {
			return nil, err
		}
		found, err := r.readBoard(l.Discoveries())
		if err != nil {
			return nil, err
		}
		board := l.board(timelines)
		x := &Export{Reply: board.Reply, Time: time.Now().UTC(), Progress: board.Progress, Order: l.order(), Tasks: []Exhibit{}, Events: []Event{}}
		for _, e := range own {
			x.Events = append(x.Events, eventOf(e))
		}
		if l.course.Gated != nil {
			x.Gate = stepsOf(l.course.Gated.Final.Steps)
		}
		cards := board.Tasks
		for _, task := range l.plan.Tasks {
			if len(cards) > 0 && cards[0].Line == task.Line {
				x.Tasks = append(x.Tasks, Exhibit{Account: l.account(task, cards[0], timelines[task.ID], x.Time), Log: r.readLog(cards[0].Log)})
				cards = cards[1:]
			}
		}
		x.Discoveries = append([]Discovery{}, slices.DeleteFunc(found.Records, func(d Discovery) bool { return d.Replaced })...)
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

func (l *ledger) sumStays(tasks []Exhibit) []Stay {
	var stays []Stay
	for _, stage := range l.workflow.Stages {
		stays = append(stays, Stay{Stage: Stage(stage.Name), Status: InProgress})
	}
	for _, task := range tasks {
		for _, stay := range task.Stays {
			stays = addStay(stays, stay)
		}
	}
	return slices.DeleteFunc(stays, func(s Stay) bool { return s.Visits == 0 })
}

func (x *Export) forgetMachine() {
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
