package state

import (
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/internal/flow"
	"github.com/notch/notch/state/internal/handin"
)

// Input is the JSON that an agent hands in.
type Input struct {
	// JSON is nil when only flags are given.
	JSON []byte
	// File is where it was read from, for messages.
	File string
}

// MaxInput is the most bytes that an Input may hold.
const MaxInput = handin.MaxBytes

// Summary returns what an agent says of its work, at a stage that asks for no report. Other keys are ignored.
func (i Input) Summary() (string, error) { return handin.Summary(i.JSON) }

// leaveInputOut keeps what was handed in from counting as the task's work, when a new file of the
// tree holds it. A file that checks have already seen there is work, whatever it holds.
func (w *workspace) leaveInputOut(input Input) error {
	seen := w.progress.Claim.Base
	if w.progress.LastChecked != nil {
		seen = w.progress.LastChecked.Snapshot
	}
	if len(input.JSON) == 0 || git.OID(seen) == w.Whole {
		return nil
	}
	for _, change := range w.work {
		if !change.Created || stampOf(w.tree.Root, change.Path).SHA256 != fmt.Sprintf("%x", sha256.Sum256(input.JSON)) {
			continue
		}
		if _, known, err := w.tree.Resolve(string(seen) + ":" + change.Path); !known && err == nil {
			w.handIn = change.Path
			return w.survey()
		}
	}
	return nil
}

// misshapen is the refusal of input that has the wrong shape. It records nothing, so it costs no attempt.
func (w *workspace) misshapen(err error, input Input, shape, command string) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code != flow.BadInput {
		return err
	}
	if w.handIn != "" {
		if err := w.markLitter(w.handIn); err != nil {
			return err
		}
	}
	return badShape(err, input, shape, command)
}

func badShape(err error, input Input, shape, command string) error {
	source := ""
	if input.File != "" {
		source = input.File + ": "
	}
	return fault.New(fault.BadInput, flow.BadInput, "%s%v. Nothing is recorded, and no attempt is spent. The shape is:\n%s", source, err, shape).
		WithFix("%s", command)
}
