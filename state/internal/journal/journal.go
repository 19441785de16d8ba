// Package journal owns the bytes of a plan's journals: their rules version,
// their lines, and the workflow definitions kept beside them. It reads through
// a function, so working files, the index and a commit are all read alike.
package journal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/ndjson"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/flow/workflow"
	"github.com/notch/notch/state/internal/plan"
)

// ReadFile returns the file at a slash path, or an error that is fs.ErrNotExist.
type ReadFile func(path string) ([]byte, error)

// Reader reads the journals of one plan.
type Reader struct {
	// Parse reads a workflow definition. It may be replaced by one that remembers.
	Parse func(source []byte) (*workflow.Workflow, error)
	// Where gives the path that an error names for a journal. It may be nil.
	Where func(file string) string

	plan        plan.Location
	read        ReadFile
	definitions map[workflow.Digest]*workflow.Workflow
	lines       bufio.Reader // one buffer serves all the journals
}

// NewReader returns a reader of the plan's journals.
func NewReader(location plan.Location, read ReadFile) *Reader {
	return &Reader{
		Parse: workflow.Parse, plan: location, read: read, definitions: map[workflow.Digest]*workflow.Workflow{},
	}
}

// Task replays a task's journal. A missing journal is a task that never
// started; one that cannot be read or replayed is an error.
func (r *Reader) Task(id plan.ID) (flow.Task, error) {
	return r.Steps(id, func(*flow.Event, *flow.Task, *flow.Task) {})
}

// Steps is Task, and also calls show for each event with the states before and after it. The pointers are valid only
// during that call.
func (r *Reader) Steps(id plan.ID, show func(e *flow.Event, before, after *flow.Task)) (flow.Task, error) {
	var event flow.Event
	var before flow.Task
	task := flow.New(string(id))
	err := r.scan(r.plan.Journal(id), func(e flow.Event) (err error) {
		event, before = e, task
		task, err = before.Replay(e, r.Definition)
		if err == nil {
			show(&event, &before, &task)
		}
		return err
	})
	return task, err
}

// Events returns a task's events, oldest first.
func (r *Reader) Events(id plan.ID) ([]flow.Event, error) {
	var events []flow.Event
	err := r.scan(r.plan.Journal(id), func(e flow.Event) error {
		events = append(events, e)
		return nil
	})
	return events, err
}

// Plan replays the plan's own journal.
func (r *Reader) Plan() (flow.Plan, error) {
	var state flow.Plan
	err := r.scan(r.plan.PlanJournal(), state.Replay)
	return state, err
}

// DefinitionPath returns where the definition with that digest is kept.
func DefinitionPath(location plan.Location, digest workflow.Digest) string {
	return path.Join(location.JournalDir(), "_workflow-"+string(digest)+".toml")
}

// Know lets journals name a definition that is not on disk yet.
func (r *Reader) Know(w *workflow.Workflow) { r.definitions[w.Digest] = w }

// Definition returns the workflow that was in force under that digest.
func (r *Reader) Definition(digest workflow.Digest) (*workflow.Workflow, error) {
	if w, known := r.definitions[digest]; known {
		return w, nil
	}
	if strings.Trim(string(digest), "0123456789abcdef") != "" {
		return nil, fmt.Errorf("%q is not the digest of a workflow", digest)
	}
	file := DefinitionPath(r.plan, digest)
	source, err := r.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, &definitionError{file, "is missing"}
	}
	if err != nil {
		return nil, err
	}
	w, err := r.Parse(source)
	if err != nil {
		return nil, &definitionError{file, "cannot be read: " + err.Error()}
	}
	if w.Digest != digest {
		return nil, &definitionError{file, "has been edited"}
	}
	r.Know(w)
	return w, nil
}

// definitionError is a fault of a kept workflow, and not of the journal that names it.
type definitionError struct{ file, problem string }

func (e *definitionError) Error() string { return "its workflow, " + e.file + ", " + e.problem }

// WithoutTornTail cuts off a last line that a killed write left incomplete. It is no event.
func WithoutTornTail(data []byte) []byte {
	last := bytes.LastIndexByte(data, '\n') + 1
	// No write of notch's holds a CR, so lines joined by one are damage to report, not a tail to drop.
	if last == len(data) || json.Valid(data[last:]) || bytes.ContainsRune(bytes.TrimSpace(data[last:]), '\r') {
		return data
	}
	return data[:last]
}

// learn takes in the workflow that an event carries, if it has one.
func (r *Reader) learn(e flow.Event) error {
	if e.Source == "" || e.Claim == nil {
		return nil
	}
	if known := r.definitions[e.Claim.Definition]; known != nil && string(known.Source) == e.Source {
		return nil
	}
	w, err := r.Parse([]byte(e.Source))
	if err != nil || w.Digest != e.Claim.Definition {
		return errors.New("the workflow that the event carries has been edited")
	}
	r.Know(w)
	return nil
}

// DefinitionFiles returns the files beside a task's journal that it needs in order to replay.
func (r *Reader) DefinitionFiles(id plan.ID) ([]string, error) {
	var files []string
	seen := map[workflow.Digest]bool{}
	err := r.scan(r.plan.Journal(id), func(e flow.Event) error {
		if e.Claim == nil || seen[e.Claim.Definition] {
			return nil
		}
		seen[e.Claim.Definition] = true
		if e.Source == "" {
			files = append(files, DefinitionPath(r.plan, e.Claim.Definition))
		}
		return nil
	})
	return files, err
}

// scan visits each event of a journal.
func (r *Reader) scan(file string, visit func(flow.Event) error) error {
	err := r.scanLines(file, visit)
	if bad, ok := errors.AsType[*Error](err); ok && r.Where != nil {
		bad.File = r.Where(file)
	}
	return err
}

func (r *Reader) scanLines(file string, visit func(flow.Event) error) error {
	data, err := r.read(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if tooLarge := limit.Exceeded(err); tooLarge != nil {
		err = tooLarge
	}
	if err != nil {
		return &Error{File: file, Line: 1, Problem: err}
	}
	var damage error
	r.lines.Reset(bytes.NewReader(WithoutTornTail(data)))
	for line, err := range ndjson.Lines(&r.lines) {
		var e flow.Event
		err = errors.Join(err, line.Err)
		if err == nil {
			e, err = decode(line.Data)
		}
		if errors.Is(err, errNewer) {
			// This takes precedence over a fault in an earlier line, which may be valid for the newer notch.
			return &Error{File: file, Line: line.Number, Problem: err}
		}
		if damage != nil {
			continue
		}
		if err == nil {
			err = r.learn(e)
		}
		if err == nil {
			err = visit(e)
		}
		if kept, ok := errors.AsType[*definitionError](err); ok {
			err = kept
		}
		if err != nil {
			damage = &Error{File: file, Line: line.Number, Problem: err}
		}
	}
	return damage
}

var errNewer = errors.New("a newer notch wrote this event")

// IsNewer reports whether err is the refusal of a journal that a newer notch has written to.
// Such a journal is not damaged, and nothing may be concluded about its task.
func IsNewer(err error) bool {
	bad, ok := errors.AsType[*Error](err)
	return ok && errors.Is(bad.Problem, errNewer)
}

// decode parses one line. If that fails, an unknown version is reported in preference to any other fault.
func decode(line []byte) (flow.Event, error) {
	var e flow.Event
	err := json.Unmarshal(line, &e)
	if err == nil && flow.FirstRules <= e.Version && e.Version <= flow.CurrentRules {
		return e, nil
	}
	if unknown := requireKnownVersion(line); unknown != nil {
		return e, unknown
	}
	return e, err
}

// requireKnownVersion reads a line's version alone, so that a newer event is never half understood.
func requireKnownVersion(line []byte) error {
	for _, marker := range []string{"<<<<<<<", "=======", ">>>>>>>", "|||||||"} {
		if bytes.HasPrefix(line, []byte(marker)) {
			return errors.New("it holds conflict markers")
		}
	}
	if bytes.IndexByte(line, 0) >= 0 {
		return errors.New("the line is not UTF-8 text")
	}
	var head struct {
		Version flow.RulesVersion `json:"v"`
	}
	switch err := json.Unmarshal(line, &head); {
	case err != nil:
		return fmt.Errorf("the line is not a JSON object: %w", err)
	case head.Version > flow.CurrentRules:
		return fmt.Errorf("%w, under version %d of the rules, and this one knows them up to %d. "+
			"Leave the journal as it is, and upgrade notch", errNewer, head.Version, flow.CurrentRules)
	case head.Version < flow.FirstRules:
		return errors.New("the line is not an event: it has no version")
	}
	return nil
}

// Encode returns the event as one record, with commands left readable.
func Encode(e flow.Event) ([]byte, error) {
	var record bytes.Buffer
	encoder := json.NewEncoder(&record)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(e); err != nil {
		return nil, err
	}
	if record.Len() > ndjson.MaxRecord {
		return nil, fault.BadInput(errcode.TooLarge,
			"the %s event would take %d bytes, and a record may take 1 MiB", e.Kind, record.Len()).
			WithFix("shorten the text, or commit the files that --keep-dirty would list")
	}
	return bytes.TrimSpace(record.Bytes()), nil
}

// Error is a journal that cannot be read or replayed.
type Error struct {
	File    string
	Line    int
	Problem error
}

func (e *Error) Error() string { return fmt.Sprintf("%s:%d: %v", e.File, e.Line, e.Problem) }

// Fix returns the way to a journal that can be read.
func (e *Error) Fix() string {
	if IsNewer(e) {
		return "upgrade notch"
	}
	if kept, ok := errors.AsType[*definitionError](e.Problem); ok {
		return "put that file back as notch wrote it, and keep formatters off it; " +
			"this shows its history: git log -p -- " + shell.Quote(kept.file)
	}
	if filepath.IsAbs(e.File) {
		return "undo what changed that line"
	}
	return "undo what changed that line; this shows its history: git log -p -- " + shell.Pathspecs(e.File)
}
