package workspace

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/git"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/local"
	"github.com/notch/notch/state/internal/submission"
)

// leaveInputOut excludes from the task's work a new file that holds the command's input. A file that was there when the
// checks last ran still counts as work.
func (w *Workspace) leaveInputOut(ctx context.Context, input submission.Input) error {
	seen := w.State.Claim.Base
	if w.State.LastChecked != nil {
		seen = w.State.LastChecked.Snapshot
	}
	if len(input.JSON) == 0 || git.OID(seen) == w.Files.Whole {
		return nil
	}
	digest := fmt.Sprintf("%x", sha256.Sum256(input.JSON))
	for _, change := range w.Files.Changes {
		if !change.Created || local.StampOf(w.Tree.Root, change.Path).SHA256 != digest {
			continue
		}
		_, known, err := w.Tree.Refs().Resolve(ctx, string(seen)+":"+change.Path)
		if !known && err == nil {
			w.inputFile = change.Path
			return w.Inspect(ctx)
		}
	}
	return nil
}

// RefuseInput is the refusal of input that has the wrong shape. It records nothing, so it costs no attempt.
func (w *Workspace) RefuseInput(err error, input submission.Input, shape, command string) error {
	if refusal, ok := errors.AsType[*fault.Error](err); ok && refusal.Code != errcode.BadReport {
		return err
	}
	if w.inputFile != "" {
		if err := w.markStray(w.inputFile); err != nil {
			return err
		}
	}
	return submission.BadShape(err, input, shape, command)
}
