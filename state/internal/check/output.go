package check

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/notch/notch/state/internal/diagnostic"
	"github.com/notch/notch/state/internal/results"
)

// maxKept is how much of a check's output goes into its file.
const maxKept = 64 << 20

// output takes everything that a command writes, in bounded memory.
type output struct {
	file    *os.File // nil when none is kept
	fileErr error
	size    int64
	digest  hash.Hash
	tail    tail
	renamer renamer // for the file and the tail alone

	lines       lines
	tests       *results.Reader
	diagnostics *diagnostic.Reader
	// excerpt is the tail without the lines of passing tests.
	excerpt tail
	wanted  string
	printed bool
}

func newOutput(s Spec) (*output, error) {
	o := &output{digest: sha256.New(), diagnostics: diagnostic.NewReader(s.Dir), wanted: s.Prints}
	o.renamer = newRenamer(s.Dir, s.ShownDir)
	o.tests = results.NewReader(s.Dir, o.excerpt.writeLine)
	o.lines.each = o.read
	path := s.OutputPath
	if path == "" {
		return o, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	// A new file has the private mode whatever the old one had.
	if err := os.Remove(path); err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var err error
	o.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	return o, err
}

func (o *output) read(line string) {
	o.tests.Line(line)
	o.diagnostics.Line(line)
	o.printed = o.printed || strings.Contains(line, o.wanted)
}

// Write never fails, so that a full disk cannot leave the command blocked. close reports it.
func (o *output) Write(p []byte) (int, error) {
	if room := maxKept - o.size; room > 0 {
		o.keep(o.renamer.next(p[:min(room, int64(len(p)))]))
	}
	o.size += int64(len(p))
	o.digest.Write(p)
	// The wanted text is searched for in the raw bytes too, since only the start of a long line reaches read.
	overlap := o.tail.raw[max(len(o.tail.raw)-len(o.wanted), 0):]
	o.printed = o.printed || bytes.Contains(slices.Concat(overlap, p), []byte(o.wanted))
	o.tail.write(p)
	return o.lines.Write(p)
}

func (o *output) keep(p []byte) {
	if o.file != nil && o.fileErr == nil {
		_, o.fileErr = o.file.Write(p)
	}
}

func (o *output) close() error {
	if o.file == nil {
		return nil
	}
	o.keep(o.renamer.held)
	if o.size > maxKept {
		const notice = "\n[notch: output cut at 64 MiB, of %d bytes in all. It ended:]\n%s\n"
		o.keep(fmt.Appendf(nil, notice, o.size, o.shown(o.tail)))
	}
	return errors.Join(o.fileErr, o.file.Close())
}

// describe completes a result that has its exit status. hooks may be nil.
func (o *output) describe(r *Result, hooks *results.Hooks) {
	o.lines.flush()
	r.Run = o.tests.Finish(hooks, r.Exit)
	r.Diagnostics = o.diagnostics.Report()
	r.Digest = hex.EncodeToString(o.digest.Sum(nil))
	r.Cut = o.size > maxKept
	r.Tail = o.shown(o.tail)
	if r.Run.Counts.Failed+len(r.Run.Unfinished) > 0 {
		r.Tail = cmp.Or(o.shown(o.excerpt), r.Tail)
	}
	r.Tests = countsOf(r.Run)
	r.Failures = failuresOf(r.Run)
	r.Printed = o.printed || o.wanted == ""
}

func (o *output) shown(t tail) string { return (&tail{raw: o.renamer.whole(t.raw)}).text() }

// TailOf returns the end of output that was kept, as Result.Tail had it.
func TailOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	out, err := newOutput(Spec{Dir: filepath.Dir(path)})
	if err != nil {
		return "", err
	}
	if _, err := io.Copy(out, file); err != nil {
		return "", err
	}
	var result Result
	out.describe(&result, nil)
	return result.Tail, nil
}
