package invariant

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/internal/typeset"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/journal"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/record"
)

// record judges a change to a journal, the board, a log or a review.
func (j *judge) record(file string) error {
	if IsSummary(j.plan, file) {
		return nil
	}
	before, beforeErr := j.Before(file)
	after, afterErr := j.After(file)
	if over := limit.Exceeded(afterErr); over != nil {
		j.add(Violation{
			Rule: RecordsOnlyGrow, Code: errcode.RecordRewritten, File: file, Line: 1,
			Message: "the record cannot be read: " + over.Error(), Fix: restore(file),
		})
		return nil //nolint:nilerr // it is the change's fault, and no failed read
	}
	// A record that was too large counts as empty, so that it can be mended.
	for _, err := range []error{beforeErr, afterErr} {
		if err != nil && !errors.Is(err, fs.ErrNotExist) && limit.Exceeded(err) == nil {
			return err
		}
	}
	j.growth(file, normalize(before), normalize(after), afterErr != nil)
	return nil
}

// growth requires that a record keeps what it held, and that what it gains can be read.
func (j *judge) growth(file string, before, after []byte, deleted bool) {
	name, isJournal := strings.CutSuffix(path.Base(file), ".ndjson")
	isJournal = isJournal && path.Dir(file) == j.plan.JournalDir()
	if isJournal {
		before = journal.WithoutTornTail(before)
	}
	line, kept := startsWith(after, before)
	if !kept && path.Ext(file) == ".md" {
		line, kept = typeset.Keeps(string(after), string(before))
	}
	if j.merging && (file == j.plan.Discoveries() || file == j.plan.PlanJournal()) {
		line, kept = holdsLines(after, before)
	}
	if !kept && !j.isTakenBack(file) {
		what := "this change rewrites it"
		if deleted {
			what = "this change deletes it"
		}
		j.add(Violation{
			Rule: RecordsOnlyGrow, Code: errcode.RecordRewritten, File: file, Line: line,
			Message: "journals, discoveries, logs and reviews only grow, and " + what,
			Fix:     restore(file),
		})
		return
	}
	switch {
	case file == j.plan.Discoveries():
		j.markers(file, before, after)
	case file == j.plan.PlanJournal():
		_, err := j.journals.Plan()
		j.reportUnreadable(err)
	case isJournal:
		_, err := j.journals.Task(plan.ID(name))
		j.reportUnreadable(err)
	}
}

// IsSummary reports whether the file is one of the reviews that are rewritten in place.
func IsSummary(location plan.Location, file string) bool {
	name := path.Base(file)
	return path.Dir(file) == location.ReviewDir() &&
		(name == record.GateName || strings.HasPrefix(name, "phase-") && strings.HasSuffix(name, "-review.md"))
}

// OnlyGrew reports whether text is the page, possibly reformatted or with more added at the end.
func OnlyGrew(text, page []byte) bool {
	_, kept := typeset.Keeps(string(text), string(page))
	return kept
}

// normalize removes what editors and autocrlf change without changing the text.
func normalize(text []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
}

// startsWith reports whether text keeps all of prefix, blank lines at its end
// aside, and if not, the first line that differs.
func startsWith(text, prefix []byte) (line int, ok bool) {
	prefix = bytes.TrimRight(prefix, "\n")
	same := 0
	for same < len(prefix) && same < len(text) && prefix[same] == text[same] {
		same++
	}
	// Text added to the end of the last line changes that line.
	ended := same == 0 || same == len(text) || text[same] == '\n'
	return 1 + bytes.Count(prefix[:same], []byte("\n")), same == len(prefix) && ended
}

// holdsLines reports whether text has every line of old, in any order, and if not, the first that it lacks.
func holdsLines(text, old []byte) (line int, ok bool) {
	held := map[string]bool{"": true}
	for record := range bytes.Lines(text) {
		held[string(bytes.TrimSpace(record))] = true
	}
	for record := range bytes.Lines(old) {
		line++
		if !held[string(bytes.TrimSpace(record))] {
			return line, false
		}
	}
	return 0, true
}

// markers refuses new conflict markers on the board. Other hand-written lines are allowed, but the board only grows, so
// a marker could never be removed.
func (j *judge) markers(file string, before, after []byte) {
	const marker = "\n<<<<<<< "
	before, after = append([]byte("\n"), before...), append([]byte("\n"), after...)
	if bytes.Count(after, []byte(marker)) > bytes.Count(before, []byte(marker)) {
		line := 1 + bytes.Count(after[:bytes.LastIndex(after, []byte(marker))], []byte("\n"))
		j.add(Violation{
			Rule: RecordsOnlyGrow, Code: errcode.RecordRewritten, File: file, Line: line,
			Message: "the board gains conflict markers",
			Fix: "keep the lines of both sides in " + shell.Quote(file) +
				", delete the markers, and stage it again",
		})
	}
}
