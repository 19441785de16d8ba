package state

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/plan"
)

// DiscoveriesRequest chooses records. A record must pass every filter that is set.
type DiscoveriesRequest struct {
	// Types and Workers each match any of their names, in any letter case. A task's ID counts as a worker.
	Types, Workers []string
	// Since and Until are each a time, a date or an age such as 2h, and are inclusive.
	Since, Until string
	// All includes the records that later ones have replaced.
	All bool
}

// DiscoveriesResult holds the records of a board that passed the filters, oldest first.
type DiscoveriesResult struct {
	Reply
	File string `json:"file"`
	// Total counts all the board's records; Replaced those that passed the filters, and were left out for a later one.
	Total    int `json:"total"`
	Replaced int `json:"replaced"`
	// Diagnostics name the lines that hold no record, or that are not UTF-8.
	Diagnostics []Diagnostic `json:"diagnostics"`
	Discoveries []Discovery  `json:"discoveries,omitzero"`
}

const misread = "it is not UTF-8 text, so some of its letters are misread; add the record again with `notch note`"

// Discoveries reads the plan's board. A damaged line is reported, and is no failure.
func (r *Repo) Discoveries(request DiscoveriesRequest) (*DiscoveriesResult, error) {
	return onPlan(r, func(l *ledger) (*DiscoveriesResult, error) {
		period, err := periodOf(request.Since, request.Until)
		if err != nil {
			return nil, err
		}
		b, err := r.readBoard(l.Discoveries())
		if err != nil {
			return nil, err
		}
		result := &DiscoveriesResult{Reply: Reply{Next: []string{"notch next"}}, File: l.Discoveries(), Total: len(b.Records), Diagnostics: []Diagnostic{}}
		for _, damage := range b.Damage {
			result.Diagnostics = append(result.Diagnostics,
				Diagnostic{File: result.File, Line: damage.Line, Severity: SeverityWarning, Code: "bad_record", Message: damage.Problem})
		}
		for _, line := range b.Misread {
			result.Diagnostics = append(result.Diagnostics, Diagnostic{
				File: result.File, Line: line, Severity: SeverityWarning,
				Code: Code(plan.CodeNotUTF8), Message: misread,
			})
		}
		l.hintAtTypes(request.Types, b.Records)
		result.Discoveries = discoveriesOf(slices.DeleteFunc(b.Records, func(record board.Record) bool {
			if !request.names(record) || !period.holds(record) {
				return true
			}
			if record.Replaced && !request.All {
				result.Replaced++
			}
			return record.Replaced && !request.All
		}))
		if period.undated > 0 {
			l.note("Records with no readable time, left out: %d.", period.undated)
		}
		return result, nil
	})
}

func (request DiscoveriesRequest) names(record board.Record) bool {
	isType := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), string(record.Type)) }
	return (len(request.Types) == 0 || slices.ContainsFunc(request.Types, isType)) &&
		(len(request.Workers) == 0 || slices.ContainsFunc(request.Workers, record.By))
}

// hintAtTypes points out near misses of known types: those that were asked for, or that the board holds and the filter would pass over.
func (l *ledger) hintAtTypes(asked []string, records []board.Record) {
	seen := map[board.Type]bool{}
	for _, record := range records {
		if seen[record.Type] {
			continue
		}
		seen[record.Type] = true
		const mostHints = 10
		if near := record.Type.Near(); near != "" && len(l.said.notes) < mostHints && (len(asked) == 0 || slices.Contains(asked, string(near))) {
			l.note("Line %d has the type %q. Was %s meant?", record.Line, record.Type, near)
		}
	}
	for _, name := range asked {
		if near := board.Type(name).Near(); near != "" && !seen[board.Type(name)] && !strings.EqualFold(name, string(near)) {
			l.note("No record has the type %q. Did you mean %s?", name, near)
		}
	}
}

// period is a time filter. A zero end is open.
type period struct {
	from, to time.Time
	undated  int
}

func periodOf(since, until string) (*period, error) {
	var p period
	var err error
	now := time.Now()
	if since != "" {
		p.from, _, err = board.ParseMoment(since, now)
	}
	if err == nil && until != "" {
		_, p.to, err = board.ParseMoment(until, now)
	}
	if err == nil && until != "" && p.to.Before(p.from) {
		err = errors.New("--since is later than --until")
	}
	if err != nil {
		return nil, fault.New(fault.BadInput, "usage", "%v", err).WithFix("notch discoveries --since 2h")
	}
	return &p, nil
}

func (p *period) holds(record board.Record) bool {
	if p.from.IsZero() && p.to.IsZero() {
		return true
	}
	at, known := record.Time()
	if !known {
		p.undated++
	}
	return known && !at.Before(p.from) && (p.to.IsZero() || !at.After(p.to))
}

// readBoard takes a missing file for an empty board.
func (r *Repo) readBoard(name string) (*board.Board, error) {
	if err := r.confine(name); err != nil {
		return nil, err
	}
	switch info, err := os.Stat(r.path(name)); {
	case errors.Is(err, fs.ErrNotExist):
		return &board.Board{}, nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fault.New(fault.BadInput, "file_error", "%s is not a plain file", name).WithFix("ls -ld %s", shell.Quote(r.path(name)))
	case err == nil && info.Size() > limit.Records:
		return nil, limit.Check(r.path(name), info.Size())
	}
	file, err := os.Open(r.path(name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return board.Read(bufio.NewReaderSize(file, 1<<16))
}

// discoveriesFor returns what the board holds for a task's brief, and how many records did not fit.
func (l *ledger) discoveriesFor(task *plan.Task) (lines []string, omitted int) {
	b, err := l.repo.readBoard(l.Discoveries())
	if err != nil {
		l.note("The discovery board cannot be read: %v.", err)
		return nil, 0
	}
	if len(b.Damage) > 0 {
		l.note("%s:%d holds no record; `notch discoveries` names each such line.", l.Discoveries(), b.Damage[0].Line)
	}
	if len(b.Misread) > 0 {
		l.note("%s:%d: %s.", l.Discoveries(), b.Misread[0], misread)
	}
	// The brief has those of the task's own findings that are still open.
	b.Records = slices.DeleteFunc(b.Records, func(r board.Record) bool {
		return r.Vouched && r.Type == board.ReviewFinding && r.By(string(task.ID))
	})
	about := board.Interest{Tasks: append(task.ContextFrom(), string(task.ID)), Files: slices.Concat(task.Files, task.Leverage()), Text: l.plan.Text(task)}
	for _, id := range task.DependsOn {
		about.Tasks = append(about.Tasks, string(id))
	}
	return b.Digest(about)
}
