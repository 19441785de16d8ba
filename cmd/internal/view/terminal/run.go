package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state"
)

// Ticker shows a run: what has happened scrolls by, and the agents at work stay below it.
type Ticker struct {
	Out io.Writer

	atWork  []driver.Event
	unshown []driver.Event
	landed  int
	used    state.Usage
	paused  time.Time // when the pause for a host ends
	drawn   int       // the lines that the next Draw replaces
}

// See takes an event, for the next Draw.
func (t *Ticker) See(e driver.Event) {
	switch e.Kind {
	case driver.Called:
		t.atWork = append(t.atWork, e)
	case driver.Returned:
		t.atWork = slices.DeleteFunc(t.atWork, func(called driver.Event) bool { return called.Call == e.Call })
		t.used = e.Total
	case driver.Paused:
		t.paused = e.Until
		t.unshown = append(t.unshown, e)
	case driver.Landed:
		t.landed++
		fallthrough
	default:
		t.unshown = append(t.unshown, e)
	}
}

// End has the next Draw leave only what has happened.
func (t *Ticker) End() { t.atWork, t.paused = nil, time.Time{} }

// Draw writes the new events, and the agents at work afresh.
func (t *Ticker) Draw(s Screen) {
	s.Width-- // a line that fills the row would wrap on some terminals
	for _, e := range t.unshown {
		how := map[driver.Kind]style{
			driver.Landed: green, driver.Refused: yellow, driver.Unticked: yellow, driver.SetAside: magenta,
			driver.Paused: yellow, driver.Warned: yellow,
		}[e.Kind]
		s.line(span{faint, e.Time.Format("15:04:05 ")}, span{how, phrase.Step(e)})
	}
	past := len(s.lines)
	left := t.paused.Sub(s.Now).Round(time.Second)
	if len(t.atWork) > 0 || left > 0 {
		progress := fmt.Sprintf("%s at work, %d done", phrase.Count(len(t.atWork), "agent"), t.landed)
		s.line(span{faint, phrase.Join(", ", progress, phrase.Usage(t.used))})
	}
	if left > 0 {
		s.line(span{yellow, "  waiting for the host: the next try is in " + phrase.Duration(left)})
	}
	for _, e := range t.atWork[:min(len(t.atWork), max(s.Height-4, 0))] {
		took := span{faint, "  " + phrase.Duration(s.Now.Sub(e.Time))}
		s.line(span{blue, "  ▸ "}, span{bold, phrase.RunPosition(e)}, span{plain, "  " + e.Text}, took)
	}
	text := strings.Repeat("\x1b[A", t.drawn) + "\r\x1b[J"
	if len(s.lines) > 0 {
		text += s.String()
	}
	t.unshown = nil
	t.drawn = len(s.lines) - past
	_, _ = io.WriteString(t.Out, text)
}
