package terminal

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rivo/uniseg"

	"github.com/notch/notch/cmd/internal/view/viewtest"
	"github.com/notch/notch/state/query"
)

func views(text string) map[string]func(*Screen) string {
	x := viewtest.Export(text)
	board := viewtest.Board(text)
	one := []query.PlanProgress{x.Progress}
	drawn := func(draw func(*Screen)) func(*Screen) string {
		return func(s *Screen) string { draw(s); return s.String() }
	}
	return map[string]func(*Screen) string{
		"status": drawn(func(s *Screen) { Status(s, &query.StatusResult{Plans: one}) }),
		"plans":  drawn(func(s *Screen) { Status(s, &query.StatusResult{Plans: slices.Repeat(one, 2)}) }),
		"board":  drawn(func(s *Screen) { Board(s, board, true) }),
		"show":   drawn(func(s *Screen) { Show(s, &query.ShowResult{File: text, TaskDetail: x.Tasks[0].TaskDetail}) }),
		"graph":  drawn(func(s *Screen) { Graph(s, viewtest.Graph(text), true) }),
		"live": func(s *Screen) string {
			s.Height = 24
			recent := []query.WatchEvent{{Event: x.Events[0], Plan: text}}
			return (&Live{update: &query.WatchUpdate{Board: board}, recent: recent}).fit(*s)
		},
	}
}

func TestViewsFitAndUsersTextSteersNothing(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[0-9]+m")
	for name, view := range views(viewtest.Hostile) {
		for _, columns := range []int{1, 2, 7, 16, 31, 40, 59, 60, 80, 81, 120, 500} {
			for _, colored := range []bool{false, true} {
				text := view(&Screen{Width: columns, Color: colored, Now: time.Now()})
				if colored {
					text = colour.ReplaceAllString(text, "")
				}
				for line := range strings.SplitSeq(text, "\n") {
					// A command is left whole, for the terminal to fold.
					tooWide := uniseg.StringWidth(line) > columns && strings.TrimSpace(line) != "notch next"
					if tooWide || strings.ContainsAny(line, "\x1b\u202e") {
						t.Fatalf("%s at %d columns: %q", name, columns, line)
					}
				}
			}
		}
	}
}

func TestLiveFitsTheHeight(t *testing.T) {
	live := &Live{update: &query.WatchUpdate{Board: viewtest.Board("Saw")}}
	for rows := 1; rows < 50; rows++ {
		frame := live.fit(Screen{Width: 80, Height: rows})
		lines := strings.Count(frame, "\n") + 1
		if lines > rows || rows > 12 && !strings.Contains(frame, "Needs a person") {
			t.Fatalf("%d lines on %d rows:\n%s", lines, rows, frame)
		}
	}
}

func TestWideCharactersLineUp(t *testing.T) {
	s := &Screen{Width: 16}
	s.table([]column{{flexible: true}, {}}, [][]span{
		{{text: "請求書の明細を保存"}, {text: "x"}},
		{{text: "a請求書の明細を保存"}, {text: "x"}},
		{{text: "👩‍👩‍👧 e\u0301"}, {text: "x"}},
	})
	if want := "  請求書の明…  x\n  a請求書の…   x\n  👩‍👩‍👧 e\u0301         x\n"; s.String() != want {
		t.Errorf("got\n%swant\n%s", s, want)
	}
}

func TestApportionShowsEveryKind(t *testing.T) {
	for _, c := range []struct{ counts, want []int }{
		{[]int{5, 0, 5}, []int{5, 0, 5}},
		{[]int{998, 1, 1}, []int{8, 1, 1}},
		{[]int{3, 0, 0}, []int{10, 0, 0}},
		{[]int{0, 0, 0}, []int{0, 0, 10}},
	} {
		if got := divideColumns(c.counts, 10); !slices.Equal(got, c.want) {
			t.Errorf("apportion(%v) = %v, want %v", c.counts, got, c.want)
		}
	}
}
