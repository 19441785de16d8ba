package view

import (
	"strings"

	"github.com/notch/notch/state"
)

// Diagram is the result of `graph` in another tool's language.
type Diagram struct {
	*state.GraphResult
	Source string `json:"source"`
}

// Arrival shows a task that `wait` waited for.
func Arrival(t *Text, a *state.WaitResult) {
	t.Line("Task %s reached %s.", a.Task.ID, strings.ReplaceAll(string(a.Reached), "_", " "))
	t.task(a.Task)
	t.worktree(a.Task)
}

// Exported is the result of an `export` that wrote a page, or made a summary.
type Exported struct {
	state.Reply
	File     string `json:"file,omitempty"`
	Bytes    int    `json:"bytes,omitempty"`
	Markdown string `json:"markdown,omitempty"`
}

// Export says where the page is.
func Export(t *Text, x *Exported) { t.Line("Wrote %s (%d KiB).", x.File, (x.Bytes+1023)/1024) }

// Completion is the result of `completion`.
type Completion struct {
	state.Reply
	Script string `json:"script"`
}
