package statemerge

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"

	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
)

// records returns the non-blank lines, without a BOM or line endings.
func records(text []byte) []string {
	var found []string
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		line = bytes.TrimRight(line, "\r\n")
		if len(bytes.TrimSpace(line)) > 0 {
			found = append(found, string(line))
		}
	}
	return found
}

// CompareJournals compares two versions of a journal. lead is how many more events ours has, and ok is false if they
// have diverged.
func CompareJournals(ours, theirs []byte) (lead int, ok bool) {
	a := records(journal.WithoutTornTail(ours))
	b := records(journal.WithoutTornTail(theirs))
	shared := min(len(a), len(b))
	return len(a) - len(b), slices.Equal(a[:shared], b[:shared])
}

// taskJournal merges a task's journal by taking the longer version. Versions that have diverged are never interleaved.
func (m *merger) taskJournal(id plan.ID, v versions) {
	lead, ok := CompareJournals(v.ours, v.theirs)
	switch {
	case !ok && slices.Contains(m.Yield, id):
		lead = -1
		m.Yielded = append(m.Yielded, id)
	case !ok:
		m.Diverged = append(m.Diverged, id)
		return
	}
	m.ahead[id] = lead
	m.Files[m.Journal(id)] = v.theirs
	if lead > 0 {
		m.Files[m.Journal(id)] = v.ours
	}
}

// union returns theirs, byte for byte, and after it each line that ours has added. A line that
// both sides have added is kept once, as often as one side has it.
func union(v versions) []byte {
	held := map[string]int{}
	for _, record := range records(v.theirs) {
		held[record]++
	}
	merged := v.theirs
	for _, record := range records(v.ours) {
		held[record]--
		if held[record] < 0 {
			merged = withLine(merged, []byte(record))
		}
	}
	return merged
}

func withLine(text, line []byte) []byte {
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, '\n')
	}
	return append(append(text, line...), '\n')
}

// voidOvertakenGate voids a final gate that did not see the work that the other side did meanwhile.
func (m *merger) voidOvertakenGate() error {
	file := m.PlanJournal()
	text, merged := m.Files[file]
	ran := m.Ours
	other := m.Theirs
	if !slices.Contains(m.Ours.Changed, file) {
		ran, other = other, ran
	}
	if !merged {
		var err error
		text, err = ran.Read(file)
		if errors.Is(err, fs.ErrNotExist) || !slices.Contains(ran.Changed, file) {
			return nil
		} else if err != nil {
			return err
		}
	}
	planState, err := journal.NewReader(m.Location, func(string) ([]byte, error) { return text, nil }).Plan()
	if err != nil && merged {
		delete(m.Files, file)
		m.Conflicts = append(m.Conflicts,
			Conflict{File: file, Why: "the two sides' events do not follow from each other"})
	}
	worked := func(side Side) bool {
		return slices.ContainsFunc(side.Changed, func(name string) bool { return m.taskOf(name) != "" })
	}
	hasGate := err == nil && planState.Gated != nil
	// Where both sides wrote to the plan's journal, either may have run the gate.
	overtaken := worked(other) || merged && worked(ran)
	if !hasGate || !overtaken {
		return nil
	}
	e, err := planState.Decide(flow.Event{Kind: flow.Voided, Reason: "another clone's work was merged"}, m.Actor, m.Now)
	if err != nil {
		return err
	}
	line, err := journal.Encode(e)
	m.Files[file] = withLine(bytes.Clone(text), line)
	return err
}
