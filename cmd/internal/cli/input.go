package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state"
	"github.com/notch/notch/state/errcode"
)

// input reads what --from names. It reads one byte past the limit, so that too much is refused and not cut.
func (a *app) input(ctx context.Context, from string) (state.Input, error) {
	var input state.Input
	switch {
	case from == "":
		return input, nil
	case from == "-" && !a.piped():
		// A terminal would wait for typing. Taken as empty, it gets the answer that shows the shape.
		return state.Input{JSON: []byte{}}, nil
	case filepath.IsAbs(from):
		input.File = from
	case from != "-":
		input.File, _ = filepath.Abs(filepath.Join(a.options.Dir, from))
	}
	return untilSignal(ctx, func() (_ state.Input, err error) {
		if from == "-" {
			input.JSON, err = io.ReadAll(io.LimitReader(a.stdin, state.MaxInput+1))
		} else {
			input.JSON, err = limit.ReadNamed(input.File, state.MaxInput)
		}
		if err != nil {
			return input, &state.Error{Exit: state.ExitBadInput, Code: errcode.FileError, Message: "the input cannot be read: " + err.Error(), Fix: "name a file that exists, or pipe it in and name -"}
		}
		return input, nil
	})
}

// untilSignal makes a call that may wait on a silent pipe, which a signal would not otherwise end: prepare catches them.
func untilSignal[T any](ctx context.Context, call func() (T, error)) (none T, _ error) {
	var result T
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = call()
		ended <- err
	}()
	select {
	case err := <-ended:
		return result, err
	case <-ctx.Done():
		return none, &state.Error{Exit: state.ExitRefused, Code: errcode.Interrupted, Message: "interrupted while reading the input", Fix: "run the same command again"}
	}
}

// piped reports whether standard input can be read without waiting for somebody to type.
func (a *app) piped() bool {
	info, err := a.stdin.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice == 0
}
