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
	"github.com/notch/notch/state/internal/store/lookup"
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
	// Total counts all the board's records. Replaced counts those that passed the filters but were omitted because a
	// later record replaces them.
	Total    int `json:"total"`
	Replaced int `json:"replaced"`
	// Diagnostics name the lines that hold no record, or that are not UTF-8.
	Diagnostics []reply.Diagnostic `json:"diagnostics"`
	Discoveries []Discovery        `json:"discoveries,omitzero"`
}

// List reads the plan's board. A damaged line is reported, and is no failure.
func List(r *repo.Repo, request DiscoveriesRequest) (*DiscoveriesResult, error) {
	return lookup.OnPlan(r, func(s *store.Snapshot) (*DiscoveriesResult, error) {
		period, err := periodOf(request.Since, request.Until)
		if err != nil {
			return nil, fault.BadInput(errcode.Usage, "%v", err).WithFix("notch discoveries --since 2h")
		}
		b, err := r.ReadBoard(s.Discoveries())
		if err != nil {
			return nil, err
		}
		result := &DiscoveriesResult{
			Reply: reply.Reply{Next: []string{"notch next"}}, File: s.Discoveries(), Total: len(b.Records),
			Diagnostics: []reply.Diagnostic{}, Discoveries: []Discovery{},
		}
		for _, damage := range b.Damage {
			result.warn(damage.Line, errcode.BadRecord, damage.Problem)
		}
		for _, line := range b.Misread {
			result.warn(line, errcode.NotUTF8, Misread)
		}
		hintAtTypes(s, request.Types, b.Records)
		for _, record := range b.Records {
			switch {
			case !request.names(record) || !period.holds(record):
			case record.Replaced && !request.All:
				result.Replaced++
			default:
				result.Discoveries = append(result.Discoveries, discoveryOf(record))
			}
		}
		if period.undated > 0 {
			s.Note("Records with no readable time, left out: %d.", period.undated)
		}
		return result, nil
	})
}

func (result *DiscoveriesResult) warn(line int, code errcode.Code, message string) {
	result.Diagnostics = append(result.Diagnostics, reply.Diagnostic{
		File: result.File, Line: line, Severity: reply.SeverityWarning, Code: code, Message: message,
	})
}

// names reports whether the record has one of the request's types, and one of its workers.
func (request DiscoveriesRequest) names(record board.Record) bool {
	isType := func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), string(record.Type)) }
	return (len(request.Types) == 0 || slices.ContainsFunc(request.Types, isType)) &&
		(len(request.Workers) == 0 || slices.ContainsFunc(request.Workers, record.By))
}

// hintAtTypes notes likely misspellings of known types, both in the request and in records that the filter would miss
// because of them.
func hintAtTypes(s *store.Snapshot, asked []string, records []board.Record) {
	const mostHints = 10
	seen := map[board.Type]bool{}
	for _, record := range records {
		if seen[record.Type] {
			continue
		}
		seen[record.Type] = true
		near := record.Type.Near()
		if near != "" && len(s.Notes.List) < mostHints && (len(asked) == 0 || slices.Contains(asked, string(near))) {
			s.Note("Line %d has the type %q. Was %s meant?", record.Line, record.Type, near)
		}
	}
	for _, name := range asked {
		near := board.Type(name).Near()
		if near != "" && !seen[board.Type(name)] && !strings.EqualFold(name, string(near)) {
			s.Note("No record has the type %q. Did you mean %s?", name, near)
		}
	}
}

// period is a time filter. A zero end is open.
type period struct {
	from, to time.Time
	undated  int // the records that holds has turned down for having no time
}

func periodOf(since, until string) (p period, err error) {
	now := time.Now()
	if since != "" {
		p.from, _, err = board.ParseMoment(since, now)
	}
	if err != nil || until == "" {
		return p, err
	}
	_, p.to, err = board.ParseMoment(until, now)
	if err == nil && p.to.Before(p.from) {
		return p, errors.New("--since is later than --until")
	}
	return p, err
}

// holds reports whether the record falls in the period. It counts the records that it rejects for having no time.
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
