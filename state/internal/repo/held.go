package repo

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/state/internal/charset"
)

// Held returns where a state file of home is kept while no commit has it, out of the reach of git's commands.
func (r *Repo) Held(name string) string { return r.Private("flight", filepath.FromSlash(name)) }

// ReadHeld returns what is held for a state file. Its error is fs.ErrNotExist if nothing is.
func (r *Repo) ReadHeld(name string) ([]byte, error) {
	if !r.InGit || OutsideHome(name) {
		return nil, fs.ErrNotExist
	}
	return limit.ReadFile(r.Held(name))
}

// LostNotes returns the held lines of a board that its file lacks, as after a reset, a clean or a stash.
func (r *Repo) LostNotes(board string) ([][]byte, error) {
	held, err := r.ReadHeld(board)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	posted, err := r.Read(board)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	known := map[string]bool{}
	for line := range bytes.Lines(charset.Lenient(posted)) {
		known[string(bytes.TrimSpace(line))] = true
	}
	var lost [][]byte
	for line := range bytes.Lines(held) {
		line = bytes.TrimSpace(line)
		if !known[string(line)] && json.Valid(line) {
			lost = append(lost, line)
		}
	}
	return lost, nil
}
