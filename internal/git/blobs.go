package git

import (
	"context"
	"fmt"
	"io/fs"
	"os/exec"
	"strconv"
	"strings"

	"github.com/notch/notch/internal/limit"
)

// Blobs reads files out of commits and the index through one git process,
// which starts with the first read.
type Blobs struct{ Batch }

// Blobs returns a reader, which the caller closes.
func (c Checkout) Blobs(ctx context.Context) *Blobs {
	return &Blobs{Batch{Command: func() *exec.Cmd {
		return c.Command("cat-file", "--batch", "-z").OnIndex(c.commitIndex()).Process(ctx)
	}}}
}

// At returns a function that reads a file of the commit, within its limit. Its error
// for a missing file, and for every file when commit is empty, is fs.ErrNotExist.
func (b *Blobs) At(commit OID) func(path string) ([]byte, error) {
	return func(path string) ([]byte, error) {
		if commit == "" {
			return nil, fs.ErrNotExist
		}
		return b.read(string(commit), path, true)
	}
}

// Staged reads a file of the commit being made, within its limit.
func (b *Blobs) Staged(path string) ([]byte, error) { return b.read(":0", path, true) }

// Work reads a file of the user's work from a tree, with no size limit.
func (b *Blobs) Work(tree OID, path string) ([]byte, error) { return b.read(string(tree), path, false) }

// UpTo returns the size of a blob, and its content unless it is larger than most.
func (b *Blobs) UpTo(blob OID, most int64) (size int64, content []byte, err error) {
	header, err := b.Ask(string(blob) + "\x00")
	if err != nil {
		return 0, nil, fmt.Errorf("read %s from git: %w", blob, err)
	}
	fields := strings.Fields(header)
	if len(fields) != 3 {
		return 0, nil, fmt.Errorf("read %s from git: it answered %q", blob, header)
	}
	size, err = strconv.ParseInt(fields[2], 10, 64)
	if err != nil || size > most {
		b.Skip()
		return size, nil, err
	}
	content, err = b.Content(size)
	return size, content, err
}

func (b *Blobs) read(source, path string, limited bool) ([]byte, error) {
	name := source + ":" + path
	header, err := b.Ask(name + "\x00")
	if err != nil {
		return nil, fmt.Errorf("read %s from git: %w", name, err)
	}
	// For a missing object git repeats the name, which may span lines.
	if rest, missing := strings.CutPrefix(name+" missing\n", header); missing {
		_, _ = b.replies.Discard(len(rest))
		return nil, fs.ErrNotExist
	}
	fields := strings.Fields(header)
	size, err := strconv.ParseInt(fields[len(fields)-1], 10, 64)
	if err != nil || len(fields) != 3 {
		return nil, fmt.Errorf("read %s from git: it answered %q", name, header)
	}
	if err := limit.Check(path, size); err != nil && limited {
		b.Skip()
		return nil, err
	}
	data, err := b.Content(size)
	if err != nil {
		return nil, fmt.Errorf("read %s from git: %w", name, err)
	}
	if fields[1] != "blob" {
		return nil, fs.ErrNotExist
	}
	return data, nil
}
