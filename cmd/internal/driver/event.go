package driver

import (
	"strings"
	"time"

	"github.com/notch/notch/state"
)

// Kind says what an Event tells.
type Kind string

// The kinds of event.
const (
	Started  Kind = "started"
	Resumed  Kind = "resumed"
	Called   Kind = "called" // an agent began
	Returned Kind = "returned"
	Refused  Kind = "refused" // a try did not count
	Judged   Kind = "verdict"
	Unticked Kind = "unticked"
	Restored Kind = "restored" // what an agent changed under the git directory
	SetAside Kind = "set aside"
	Landed   Kind = "done"
	Synced   Kind = "synced"
	Waiting  Kind = "waiting"
	Paused   Kind = "paused" // for a host
	Warned   Kind = "warning"
)

// Event is one step of a run. Task is empty for work on the whole plan.
type Event struct {
	Time   time.Time
	Kind   Kind
	Task   state.TaskID
	Stage  state.Stage
	Expert string
	Text   string
	// Call numbers an agent's call, and Took is how long that was.
	Call int
	Took time.Duration
	// Used is what the call used, and Total what the run has so far.
	Used, Total state.Usage
	// Until is when a pause ends.
	Until time.Time
	// Proof is the label with which a task has landed.
	Proof state.Proof
}

func (d *driver) emit(e Event) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	e.Time, e.Text = time.Now(), firstLine(e.Text)
	d.onEvent(e)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
