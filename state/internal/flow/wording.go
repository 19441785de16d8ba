package flow

import (
	"errors"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
)

// Wording ties an event to a task's text, since a plan's IDs can be given out again.
type Wording struct {
	Digest string `json:"digest"`
	// Under identifies the task's parent or phase. With Twins and Rank, it tells apart tasks that have the same text.
	Under string `json:"under,omitempty"`
	// Twins counts the other tasks under it with the same text, and Rank counts those of them that come before this
	// one.
	Twins int `json:"twins,omitempty"`
	Rank  int `json:"rank,omitempty"`
}

// Attribution says how a task was matched to a journal after the plan was renumbered or reworded. It is derived from
// the current plan, not from events. The zero value means that the task's own journal describes it.
type Attribution struct {
	// Own is what the journal under the task's ID says, where that is about another task.
	Own *Task
	// LandedAs is the ID under which the task landed, where that was before a renumbering.
	LandedAs string
	// Reworded is true when the task's text has changed since it landed.
	Reworded bool
}

// RecordedAs returns the ID that names the task's journal and its review pages.
func (t Task) RecordedAs() string {
	if t.LandedAs != "" {
		return t.LandedAs
	}
	return t.ID
}

// RewordedInFlight reports whether the task went through its gates with a text other than the one with this digest.
func (t Task) RewordedInFlight(digest string) bool { return t.Text != "" && t.Text != digest }

// StaleText is the refusal to go on with a task whose text changed after its gates.
func (t Task) StaleText() *fault.Error {
	return fault.Refused(errcode.StaleEvidence,
		"the evidence is stale: the text of task %s changed in the plan after its checks ran", t.ID).
		WithFix("notch verify %s", t.ID)
}

// takeText records the task's current text. If that has changed, the gates must be passed again.
func (d *draft) takeText(e Event) {
	if e.Text == nil {
		return
	}
	if d.task().RewordedInFlight(e.Text.Digest) {
		d.voidVerdicts()
	}
	d.Text = e.Text.Digest
}

// reword applies a change to the task's text. It costs no attempt.
func (d *draft) reword(e Event) error {
	if err := d.task().RequireActive(); err != nil {
		return err
	}
	if e.Text == nil {
		return errIncomplete
	}
	d.takeText(e)
	return nil
}

// renumber hands the journal to the task that now has its ID. An earlier landing stays valid for the task that moved,
// and is kept in Former.
func (d *draft) renumber(e Event) error {
	if d.task().InFlight() {
		return errors.New("the task is in flight")
	}
	before := Task(*d)
	*d = draft(New(d.ID))
	d.Former = before.Former
	if before.Status == Done {
		d.Former = &before
	}
	d.EarlierEvents = e.Seq
	d.earlierRounds = before.earlierRounds + len(before.Rounds)
	return nil
}
