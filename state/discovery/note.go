package discovery

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/reply"
	"github.com/notch/notch/state/internal/repo"
	"github.com/notch/notch/state/internal/store"
	"github.com/notch/notch/state/internal/store/lookup"
	"github.com/notch/notch/state/internal/store/writes"
)

// NoteRequest adds a record to the plan's discovery board.
type NoteRequest struct {
	// Type may be left out beside Text.
	Type Type
	// Data is a JSON object. Text stands in for {"summary": Text}. Give one of them.
	Data []byte
	Text string
	// Worker is the record's author. It defaults to the given actor, then the current task, then git's user name.
	Worker string
}

// NoteResult is a record that Note has added.
type NoteResult struct {
	reply.Reply
	File      string    `json:"file"`
	Discovery Discovery `json:"discovery"`
}

const noteExample = `notch note --type research --data '{"dimension":"storage","findings":["…"]}'`

// Note appends one record to the board in home, and reads neither the board nor the plan.
// The record goes into the next state commit.
func Note(ctx context.Context, r *repo.Repo, request NoteRequest) (*NoteResult, error) {
	choose := func() (*store.Snapshot, error) { return lookup.ChooseUnread(r) }
	return lookup.OnChosen(choose, func(s *store.Snapshot) (*NoteResult, error) {
		entry, err := entryOf(ctx, s, request)
		if err != nil {
			return nil, err
		}
		unlock, err := r.Lock(ctx, repo.StateLock)
		if err != nil {
			return nil, err
		}
		defer unlock()
		record, err := entry.Record(time.Now())
		if err != nil {
			return nil, badNote(err)
		}
		if err := requireBoard(ctx, s); err != nil {
			return nil, err
		}
		if err := writes.Post(r, s.Discoveries(), record); err != nil {
			return nil, err
		}
		if near := record.Type.Near(); near != "" {
			s.Note("The type %q is kept, but is not a known one. Did you mean %s?", record.Type, near)
		} else if key := record.Type.Key(); key != nil && record.Identity() == "" {
			s.Note("It has no %q, so no later %s record will replace it.", key[0], record.Type)
		}
		result := &NoteResult{File: s.Discoveries(), Discovery: discoveryOf(record)}
		result.Next = []string{"notch next"}
		return result, nil
	})
}

func badNote(err error) error {
	if errors.Is(err, ndjson.ErrTooLarge) {
		return fault.BadInput(errcode.TooLarge, "nothing was noted: the %v", err).
			WithFix("put the details in a file, and note its path")
	}
	return fault.BadInput(errcode.BadNote, "nothing was noted: %v", err).WithFix(noteExample)
}

func entryOf(ctx context.Context, s *store.Snapshot, request NoteRequest) (board.Entry, error) {
	kind := board.Type(strings.TrimSpace(string(request.Type)))
	entry := board.Entry{Type: kind, Data: request.Data, Task: taskAtHand(s)}
	text := strings.TrimSpace(request.Text)
	switch {
	case (text == "") == (request.Data == nil):
		return entry, fault.BadInput(errcode.Usage,
			"a note needs either a JSON object, by --data or --from, or a text").WithFix(noteExample)
	case text != "":
		entry.Type = cmp.Or(kind, "note")
		entry.Data, _ = json.Marshal(map[string]string{"summary": text})
	case kind == "":
		return entry, fault.BadInput(errcode.Usage, "a note needs --type; `notch note --help` lists the known types").
			WithFix(noteExample)
	}
	actor, err := s.Repo.Actor(ctx)
	entry.Worker = cmp.Or(strings.TrimSpace(request.Worker), s.Repo.Options.Actor, entry.Task, actor)
	return entry, err
}

// taskAtHand returns the task whose tree the command was run in, or "".
func taskAtHand(s *store.Snapshot) string {
	if bound := s.Repo.Bound; bound != nil && bound.Plan == s.File {
		return string(bound.Task)
	}
	if tasks := s.InHome(); len(tasks) == 1 {
		return string(tasks[0])
	}
	return ""
}

// requireBoard refuses a board that cannot be written now. The caller holds the state lock.
func requireBoard(ctx context.Context, s *store.Snapshot) error {
	if repo.OutsideHome(s.File) {
		return s.RequireEditable(ctx)
	}
	// If the board is tracked but not checked out, writing a note would start a new board in its place.
	if err := s.RequireCheckedOut(ctx, s.Discoveries()); err != nil {
		return err
	}
	var err error
	switch {
	case s.Repo.Home.Operation(ctx) != "":
		// A changed file would stop the user's rebase, and an aborted merge would take the note with it.
		_, err = s.Repo.HomeHead(ctx)
	case !s.Repo.Exists(s.File):
		_, err = s.Reload()
	}
	if err != nil {
		return err
	}
	return s.Repo.RequireNoLink(s.Discoveries())
}
