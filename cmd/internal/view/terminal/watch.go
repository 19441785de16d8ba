package terminal

import (
	"io"
	"slices"
	"strings"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/state/query"
)

// The escape sequences of a live view. The alternate screen leaves the user's scrollback alone.
const (
	takeOver   = "\x1b[?1049h\x1b[?25l"
	giveBack   = "\x1b[?25h\x1b[?1049l"
	home       = "\x1b[H"
	clearLine  = "\x1b[2K"
	clearBelow = "\x1b[J"
)

// Live is the view of `watch`: the board and the latest changes, drawn in place.
type Live struct {
	out    io.Writer
	update *query.WatchUpdate
	recent []query.WatchEvent
	frame  string
	open   bool
}

// NewLive returns a view that takes the terminal over when it has something to draw.
func NewLive(out io.Writer) *Live { return &Live{out: out} }

// See takes in the plan's new state, for the next Draw.
func (l *Live) See(update query.WatchUpdate) {
	const kept = 8
	l.update = &update
	l.recent = slices.DeleteFunc(append(l.recent, update.Changes...), func(c query.WatchEvent) bool {
		return c.Type == query.EventWatching || c.Error != nil
	})
	l.recent = l.recent[max(0, len(l.recent)-kept):]
}

// Forget makes the next Draw write its frame, even if that is the same.
func (l *Live) Forget() { l.frame = "" }

// Draw replaces the frame in one write, so that nothing flickers. It reports whether the terminal is still there.
func (l *Live) Draw(screen Screen) bool {
	if l.update == nil {
		return true
	}
	frame := l.fit(screen)
	if frame == l.frame {
		return true
	}
	start := home
	if !l.open {
		start = takeOver + home
	}
	// Rows left from a longer frame are cleared from the next row on:
	// a full row leaves the cursor on its last character.
	var rest string
	if strings.Count(frame, "\n")+1 < screen.Height {
		rest = "\r\n" + clearBelow
	}
	l.frame = frame
	l.open = true
	_, err := io.WriteString(l.out, start+clearLine+strings.ReplaceAll(frame, "\n", "\r\n"+clearLine)+rest)
	return err == nil
}

// Close gives the terminal back, until the next Draw.
func (l *Live) Close() {
	if l.open {
		_, _ = io.WriteString(l.out, giveBack)
	}
	l.frame = ""
	l.open = false
}

// detail says how much a frame shows.
type detail struct {
	inFlight, others int // cards in each lane
	groups, changes  int
}

// fit returns the fullest frame that the screen's height takes.
func (l *Live) fit(screen Screen) string {
	var s Screen
	for _, d := range []detail{
		{99, 20, 20, 8}, {99, 10, 12, 6}, {99, 5, 10, 5}, {99, 3, 8, 4}, {99, 2, 5, 3}, {99, 1, 3, 3},
		{99, 1, 0, 3}, {99, 0, 0, 3}, {99, 0, 0, 1}, {8, 0, 0, 0}, {4, 0, 0, 0}, {2, 0, 0, 0}, {1, 0, 0, 0},
	} {
		s = screen
		s.live(*l.update, l.recent, d)
		if len(s.lines) <= s.Height {
			break
		}
	}
	return strings.Join(s.lines[:min(len(s.lines), s.Height)], "\n")
}

func (s *Screen) live(update query.WatchUpdate, recent []query.WatchEvent, d detail) {
	if update.Board == nil {
		s.line(span{red, "The plan cannot be read. Still watching."})
		s.wrap(span{}, span{plain, update.Problem.Message}, 6)
		s.wrap(span{bold, "Fix: "}, span{plain, update.Problem.Fix}, 3)
		return
	}
	s.summary(update.Board.Progress)
	s.groups(update.Board.Progress.Groups, d.groups)
	s.lanes(update.Board.Tasks, func(lane phrase.Lane) int {
		if inFlight(lane) {
			return d.inFlight
		}
		if lane == phrase.Ready && d.changes > 1 {
			return max(d.others, 2)
		}
		return d.others
	}, "")
	diagnostics := update.Board.Progress.Diagnostics
	if d.others > 5 || slices.ContainsFunc(diagnostics, phrase.IsError) {
		s.diagnostics(phrase.ErrorsFirst(diagnostics), max(1, min(d.others, 5)))
	}
	recent = recent[max(0, len(recent)-d.changes):]
	if len(recent) > 0 {
		s.heading("Latest", "")
	}
	for _, change := range recent {
		at := change.Time.In(s.Now.Location())
		s.line(span{faint, at.Format("  15:04:05  ")}, span{plain, phrase.Change(change)})
	}
	s.End(&update.Board.Reply)
}
