package discovery

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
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
	reply.Reply
	File string `json:"file"`
	// Total counts all the board's records; Replaced those that passed the filters, and were left out for a later one.
	Total    int `json:"total"`
	Replaced int `json:"replaced"`
	// Diagnostics name the lines that hold no record, or that are not UTF-8.
	Diagnostics []reply.Diagnostic `json:"diagnostics"`
	Discoveries []Discovery        `json:"discoveries,omitzero"`
}

const Misread = "it is not UTF-8 text, so some of its letters are misread; add the record again with `notch note`"

// List reads the plan's board. A damaged line is reported, and is no failure.
func List(r *repo.Repo, request DiscoveriesRequest) (*DiscoveriesResult, error) {
	return store.OnPlan(r, func(s *store.Snapshot) (*DiscoveriesResult, error) {
		period, err := periodOf(request.Since, request.Until)
		if err != nil {
			return nil, err
		}
		b, err := r.ReadBoard(s.Discoveries())
		if err != nil {
			return nil, err
		}
		result := &DiscoveriesResult{Reply: reply.Reply{Next: []string{"notch next"}}, File: s.Discoveries(), Total: len(b.Records), Diagnostics: []reply.Diagnostic{}}
		for _, damage := range b.Damage {
			result.Diagnostics = append(result.Diagnostics,
				reply.Diagnostic{File: result.File, Line: damage.Line, Severity: reply.SeverityWarning, Code: errcode.BadRecord, Message: damage.Problem})
		}
		for _, line := range b.Misread {
			result.Diagnostics = append(result.Diagnostics, reply.Diagnostic{
				File: result.File, Line: line, Severity: reply.SeverityWarning,
				Code: errcode.NotUTF8, Message: Misread,
			})
		}
		hintAtTypes(s, request.Types, b.Records)
		result.Discoveries = DiscoveriesOf(slices.DeleteFunc(b.Records, func(record board.Record) bool {
			if !request.names(record) || !period.holds(record) {
				return true
			}
			if record.Replaced && !request.All {
				result.Replaced++
			}
			return record.Replaced && !request.All
		}))
		if period.undated > 0 {
			s.Note("Records with no readable time, left out: %d.", period.undated)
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
func hintAtTypes(s *store.Snapshot, asked []string, records []board.Record) {
	seen := map[board.Type]bool{}
	for _, record := range records {
		if seen[record.Type] {
			continue
		}
		seen[record.Type] = true
		const mostHints = 10
		if near := record.Type.Near(); near != "" && len(s.Notes.List) < mostHints && (len(asked) == 0 || slices.Contains(asked, string(near))) {
			s.Note("Line %d has the type %q. Was %s meant?", record.Line, record.Type, near)
		}
	}
	for _, name := range asked {
		if near := board.Type(name).Near(); near != "" && !seen[board.Type(name)] && !strings.EqualFold(name, string(near)) {
			s.Note("No record has the type %q. Did you mean %s?", name, near)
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
		return nil, fault.BadInput(errcode.Usage, "%v", err).WithFix("notch discoveries --since 2h")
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
