package repo

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/notch/notch/internal/fault"
	"github.com/notch/notch/internal/limit"
	"github.com/notch/notch/internal/shell"
	"github.com/notch/notch/state/errcode"
	"github.com/notch/notch/state/internal/board"
	"github.com/notch/notch/state/internal/plan"
	"github.com/notch/notch/state/internal/search"
)

// ReadBoard reads a file of discoveries, and after it the uncommitted notes that it has lost.
// It takes a missing file for an empty one.
func (r *Repo) ReadBoard(name string) (*board.Board, error) {
	file, err := r.openBoard(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lost, err := r.LostNotes(name)
	if err != nil {
		return nil, err
	}
	var rest []byte
	for _, line := range lost {
		rest = append(append(rest, '\n'), line...)
	}
	return board.Read(bufio.NewReaderSize(io.MultiReader(file, bytes.NewReader(rest)), 1<<16))
}

func (r *Repo) openBoard(name string) (io.ReadCloser, error) {
	if err := r.Confine(name); err != nil {
		return nil, err
	}
	info, err := os.Stat(r.Path(name))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return io.NopCloser(strings.NewReader("")), nil
	case err == nil && !info.Mode().IsRegular():
		return nil, fault.BadInput(errcode.FileError, "%s is not a plain file", name).
			WithFix("ls -ld %s", shell.Quote(r.Path(name)))
	case err == nil && info.Size() > limit.Records:
		return nil, limit.Check(r.Path(name), info.Size())
	}
	return os.Open(r.Path(name))
}

// Logs reads the implementation logs of the plans.
func (r *Repo) Logs(plans []plan.Location) ([]search.Log, error) {
	var dirs []string
	for _, location := range plans {
		if OutsideHome(location.File) {
			logs, err := search.Read(r.Confined(location.StateDir), []string{path.Base(location.LogDir())})
			for i := range logs {
				logs[i].File = path.Join(location.StateDir, logs[i].File)
			}
			return logs, err
		}
		dirs = append(dirs, location.LogDir())
	}
	// search follows no link inside these folders.
	if err := r.ConfineAll(dirs...); err != nil {
		return nil, err
	}
	slices.Sort(dirs)
	return search.Read(os.DirFS(r.Home.Root), slices.Compact(dirs))
}
