package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/notch/notch/hooks/host/internal/intent"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/guard"
	"github.com/notch/notch/state/query"
)

// maxEvent has room for the largest plan, escaped.
const maxEvent = 80 << 20

// Hook answers the events of one host.
type Hook struct {
	host host
	// Options.Dir is used when an event names no working directory, or a relative one.
	Options state.Options
	// Driven is true under `notch run`, where the brief is the primer and stopping is how an agent finishes.
	Driven      bool
	Confinement Confinement
	// Say puts a verdict into words. It must be set.
	Say func(Verdict) string
}

// Verdict is what the agent is to be told. At most one field is set.
type Verdict struct {
	Primer *query.PrimeResult
	// Refusal denies a tool call, or says at the start why there is no primer.
	Refusal  *state.Error
	Reminder *query.RemindResult
}

// NewHook returns the hook of a host.
func NewHook(name Name) (*Hook, error) {
	h, err := named(name)
	if err != nil {
		return nil, err
	}
	return &Hook{host: h}, nil
}

// event holds the fields that every host spells alike.
type event struct {
	Name    eventName       `json:"hook_event_name"`
	Session string          `json:"session_id"`
	Dir     string          `json:"cwd"`
	Tool    string          `json:"tool_name"`
	Input   json.RawMessage `json:"tool_input"`
	// Remote is true when the tool's files are on another machine.
	Remote bool `json:"tool_target_is_remote"`
	// Held is true when a hook has already kept the agent from stopping.
	Held bool `json:"stop_hook_active"`
	// Background holds the work that will wake an agent which has only paused.
	Background []json.RawMessage `json:"background_tasks"`
}

type answer struct {
	Decision string   `json:"decision,omitempty"`
	Reason   string   `json:"reason,omitempty"`
	Specific specific `json:"hookSpecificOutput,omitzero"`
}

type specific struct {
	Event    eventName `json:"hookEventName"`
	Context  string    `json:"additionalContext,omitempty"`
	Decision string    `json:"permissionDecision,omitempty"`
	Reason   string    `json:"permissionDecisionReason,omitempty"`
}

// Answer reads one event, and writes the host's JSON if there is anything to say. To pass it
// writes nothing, since "allow" would skip the user's own permission prompt. On an error it
// has written nothing, and the caller should exit 0: to a host, exit 2 means "block".
func (h *Hook) Answer(input io.Reader, output io.Writer) error {
	var e event
	text := transform.NewReader(io.LimitReader(input, maxEvent), unicode.BOMOverride(transform.Nop))
	if err := json.NewDecoder(text).Decode(&e); err != nil {
		return fmt.Errorf("standard input holds no event in JSON: %w", err)
	}
	verdict, err := h.judge(e)
	if verdict == (Verdict{}) {
		return err
	}
	said := h.Say(verdict)
	reply := answer{Decision: "block", Reason: said}
	if e.Name == h.host.start {
		reply = answer{Specific: specific{Event: e.Name, Context: said}}
	} else if e.Name == h.host.beforeTool && h.host.nestsDenial {
		reply = answer{Specific: specific{Event: e.Name, Decision: "deny", Reason: said}}
	}
	return json.NewEncoder(output).Encode(reply)
}

func (h *Hook) judge(e event) (Verdict, error) {
	dir, err := filepath.Abs(shell.Resolve(h.Options.Dir, e.Dir))
	isFirstStop := e.Name == h.host.stop && !e.Held && len(e.Background) == 0
	needsAdvice := !h.Driven && (e.Name == h.host.start || isFirstStop)
	switch {
	case err != nil:
		return Verdict{}, err
	case e.Name == "":
		return Verdict{}, errors.New("the event has no hook_event_name")
	case e.Name == h.host.beforeTool && !e.Remote:
		return h.beforeTool(e, dir)
	case !needsAdvice:
		return Verdict{}, nil
	}
	repo, err := h.governing(dir)
	if repo == nil {
		return Verdict{}, err
	}
	var verdict Verdict
	if e.Name == h.host.start {
		verdict.Primer, err = query.Prime(repo.Core)
		verdict.Refusal, _ = errors.AsType[*state.Error](err)
		return verdict, err
	}
	verdict.Reminder, err = query.Remind(repo.Core, e.Session)
	if err == nil && len(verdict.Reminder.Tasks) == 0 {
		verdict.Reminder = nil
	}
	return verdict, err
}

// beforeTool judges each thing that the call would do in the repository where it would do it.
func (h *Hook) beforeTool(e event, dir string) (Verdict, error) {
	intents, unjudged := intent.Of(e.Tool, e.Input, dir)
	for _, i := range intents {
		path := realPath(i.Path)
		repo, err := h.governing(path)
		if repo != nil && i.Refusal != nil {
			err = i.Refusal
		} else if repo != nil {
			err = checkEdit(repo, path, i)
		}
		if refusal, ok := errors.AsType[*state.Error](err); ok && refusal.Exit == state.ExitRefused {
			return Verdict{Refusal: refusal}, nil
		}
		if refusal := h.Confinement.refusal(i); refusal != nil {
			return Verdict{Refusal: refusal}, nil //nolint:nilerr // a refusal is the verdict, and no failure to judge
		}
		if unjudged == nil {
			unjudged = err
		}
	}
	return Verdict{}, unjudged
}

// checkEdit judges one edit of a file. An edit that adds [x] counts as a tick even if its old text is not found, since
// hosts match old text loosely.
func checkEdit(repo *state.Repo, path string, i intent.Intent) error {
	edit := guard.FileEdit{File: path, Ticks: i.Ticks}
	fits := true
	if i.Apply != nil {
		edit.Apply = func(text string) (edited string, applied bool) {
			edited, fits = i.Apply(text)
			return edited, fits
		}
	}
	if err := guard.CheckEdit(repo.Core, edit); err != nil || fits || !i.AddsTick {
		return err
	}
	return guard.CheckEdit(repo.Core, guard.FileEdit{File: path, Ticks: true})
}

// governing returns the repository that holds the path, or nil if notch does not govern one there.
// The path need not exist: an agent's working directory goes when its task lands.
func (h *Hook) governing(path string) (*state.Repo, error) {
	for path != filepath.Dir(path) {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			break
		}
		path = filepath.Dir(path)
	}
	options := h.Options
	options.Dir = path
	repo, err := state.Open(options)
	if err != nil || !guard.Scope(repo.Core).Governed {
		return nil, err
	}
	return repo, nil
}
