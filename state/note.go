package state

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/internal/board"
)

// NoteRequest adds a record to the plan's discovery board.
type NoteRequest struct {
	// Type may be left out beside Text.
	Type DiscoveryType
	// Data is a JSON object. Text stands in for {"summary": Text}. Give one of them.
	Data []byte
	Text string
	// Worker is whom the record names. Empty means the actor that was given, or else the task at hand, or else git's user name.
	Worker string
}

// NoteResult is a record that Note has added.
type NoteResult struct {
	Reply
	File      string    `json:"file"`
	Discovery Discovery `json:"discovery"`
}

const noteExample = `notch note --type research --data '{"dimension":"storage","findings":["…"]}'`

// Note appends one record to the board in home, and reads neither the board nor the plan. The record rides with the next state commit.
func (r *Repo) Note(ctx context.Context, request NoteRequest) (*NoteResult, error) {
	return onChosen(r.glance, func(l *ledger) (*NoteResult, error) {
		entry, err := l.entry(request)
		if err != nil {
			return nil, err
		}
		unlock, err := r.lock(ctx, stateLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		record, err := entry.Record(time.Now())
		if errors.Is(err, ndjson.ErrTooLarge) {
			return nil, fault.New(fault.BadInput, "too_large", "nothing was noted: the %v", err).WithFix("put the details in a file, and note its path")
		} else if err != nil {
			return nil, fault.New(fault.BadInput, "bad_note", "nothing was noted: %v", err).WithFix("%s", noteExample)
		}
		if err := l.requireBoard(); err != nil {
			return nil, err
		}
		if _, err := (posting{l.Discoveries(), record}).perform(r); err != nil {
			return nil, err
		}
		if near := record.Type.Near(); near != "" {
			l.note("The type %q is kept, but is not a known one. Did you mean %s?", record.Type, near)
		} else if key := record.Type.Key(); key != nil && record.Identity() == "" {
			l.note("It has no %q, so no later %s record will replace it.", key[0], record.Type)
		}
		return &NoteResult{Reply: Reply{Next: []string{"notch next"}}, File: l.Discoveries(), Discovery: discoveryOf(record)}, nil
	})
}

func (l *ledger) entry(request NoteRequest) (board.Entry, error) {
	entry := board.Entry{Type: board.Type(strings.TrimSpace(string(request.Type))), Data: request.Data, Task: l.taskAtHand()}
	text := strings.TrimSpace(request.Text)
	switch {
	case (text == "") == (request.Data == nil):
		return entry, fault.New(fault.BadInput, "usage", "a note needs either a JSON object, by --data or --from, or a text").WithFix("%s", noteExample)
	case text != "":
		entry.Type = cmp.Or(entry.Type, "note")
		entry.Data, _ = json.Marshal(map[string]string{"summary": text})
	case entry.Type == "":
		return entry, fault.New(fault.BadInput, "usage", "a note needs --type; `notch note --help` lists the known types").WithFix("%s", noteExample)
	}
	actor, err := l.repo.actor()
	entry.Worker = cmp.Or(strings.TrimSpace(request.Worker), l.repo.options.Actor, entry.Task, actor)
	return entry, err
}

// taskAtHand returns the task whose tree the command was run in, or "".
func (l *ledger) taskAtHand() string {
	if bound := l.repo.bound; bound != nil && bound.Plan == l.File {
		return string(bound.Task)
	}
	if tasks := l.inHome(); len(tasks) == 1 {
		return string(tasks[0])
	}
	return ""
}

// requireBoard refuses a board that cannot be written now. The caller holds the state lock.
func (l *ledger) requireBoard() error {
	if outsideHome(l.File) {
		return l.requireEditable()
	}
	// Where git has taken the board away, a note would begin a new one in its place.
	if err := l.requireCheckedOut(l.Discoveries()); err != nil {
		return err
	}
	var err error
	switch {
	case l.repo.home.Operation() != "":
		// A changed file would stop the user's rebase, and an aborted merge would take the note with it.
		_, err = l.repo.homeHead()
	case !l.repo.exists(l.File):
		err = l.readPlan()
	}
	if err != nil {
		return err
	}
	return l.repo.requireNoLink(l.Discoveries())
}
