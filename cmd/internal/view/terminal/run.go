package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/driver"
	"github.com/notch/notch/cmd/internal/view/phrase"
)

// Ticker shows a run: what has happened scrolls by, and the agents at work stay below it.
type Ticker struct {
	Out io.Writer

	atWork  []driver.Event
	unshown []driver.Event
	landed  int
	drawn   int // the lines that the next Draw replaces
}

// See takes an event, for the next Draw.
func (t *Ticker) See(e driver.Event) {
	switch e.Kind {
	case driver.Called:
		t.atWork = append(t.atWork, e)
	case driver.Returned:
		t.atWork = slices.DeleteFunc(t.atWork, func(called driver.Event) bool { return called.Call == e.Call })
	case driver.Landed:
		t.landed++
		fallthrough
	default:
		t.unshown = append(t.unshown, e)
	}
}

// Draw writes the new events, and the agents at work afresh.
func (t *Ticker) Draw(s Screen) {
	s.Width-- // a line that fills the row would wrap on some terminals
	for _, e := range t.unshown {
		how := map[driver.Kind]style{
			driver.Landed: green, driver.Refused: yellow, driver.Unticked: yellow, driver.SetAside: magenta,
		}[e.Kind]
		s.line(span{faint, e.Time.Format("15:04:05 ")}, span{how, phrase.Step(e)})
	}
	past := len(s.lines)
	if len(t.atWork) > 0 {
		s.line(span{faint, fmt.Sprintf("%s at work, %d done", phrase.Count(len(t.atWork), "agent"), t.landed)})
	}
	for _, e := range t.atWork[:min(len(t.atWork), max(s.Height-3, 0))] {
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
