package markdown

import (
	"time"

	"github.com/notch/notch/cmd/internal/view/phrase"
	"github.com/notch/notch/internal/prose"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/query"
)

// Board returns a table for each lane that has tasks. Unless all is set, a long one is cut short.
func Board(b *query.BoardResult, all bool, now time.Time) string {
	var d document
	d.progress(1, b.Progress)
	lanes := phrase.ByLane(b.Tasks)
	cutShort := false
	most := 25
	if all {
		most = len(b.Tasks)
	}
	for _, lane := range phrase.Lanes() {
		var rows [][]string
		for _, card := range lanes[lane] {
			rows = append(rows, []string{
				string(card.ID), prose.Clip(card.Title, 100), string(card.Stage), phrase.Holder(card.Task),
				number(card.Attempts), phrase.Age(card.Since, now), phrase.Proof(card.Task),
				phrase.Tests(card.Witnesses, 2), why(card),
			})
		}
		titles := []string{"Task", "Title", "Stage", "Holder", "Attempts", "Age", "Proof", "Witnesses", "Why"}
		d.section(2, lane.Title(), titles, rows, most)
		cutShort = cutShort || len(rows) > most
	}
	d.warnings(2, b.Progress)
	if cutShort {
		d.block("`notch board --all` leaves no task out.")
	}
	for _, note := range b.Notes {
		d.block("Note: " + escape(note))
	}
	d.block("Next: " + code(b.Next[0]))
	return d.String()
}

// why says what keeps a task from moving.
func why(card query.Card) string {
	parts := []string{card.Reason, phrase.WaitsFor(card)}
	if card.Status == state.StatusNeedsHuman {
		for _, finding := range card.Findings[:min(len(card.Findings), 3)] {
			parts = append(parts, phrase.Finding(finding))
		}
	}
	return phrase.Join("; ", parts...)
}
