package cli

import (
	"context"
	"io"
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
	case from == "-" && !a.console.piped():
		// Reading a terminal would block. Empty input gets the refusal that shows the expected JSON.
		return state.Input{JSON: []byte{}}, nil
	case filepath.IsAbs(from):
		input.File = from
	case from != "-":
		input.File, _ = filepath.Abs(filepath.Join(a.options.Dir, from))
	}
	read := func() ([]byte, error) { return limit.ReadNamed(input.File, state.MaxInput) }
	if from == "-" {
		read = func() ([]byte, error) { return io.ReadAll(io.LimitReader(a.console.stdin, state.MaxInput+1)) }
	}
	return untilSignal(ctx, func() (state.Input, error) {
		data, err := read()
		if err != nil {
			return input, &state.Error{
				Exit: state.ExitBadInput, Code: errcode.FileError, Message: "the input cannot be read: " + err.Error(),
				Fix: "name a file that exists, or pipe it in and name -",
			}
		}
		return state.Input{File: input.File, JSON: data}, nil
	})
}

// untilSignal runs a call that may block on a pipe, and returns early if ctx is cancelled. Since prepare catches
// signals, Ctrl-C would otherwise not end it.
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
		return none, &state.Error{
			Exit: state.ExitRefused, Code: errcode.Interrupted,
			Message: "interrupted while reading the input", Fix: "run the same command again",
		}
	}
}
