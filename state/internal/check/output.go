package check

import (
	"bytes"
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
	counter *counter
	renamer renamer // for the file and the tail alone

	failures Failures
	wanted   string
	printed  bool
}

func newOutput(s Spec) (*output, error) {
	o := &output{digest: sha256.New(), counter: newCounter(s.Dir), wanted: s.Prints}
	o.renamer = newRenamer(s.Dir, s.ShownDir)
	path := s.OutputPath
	o.counter.each = func(line string) {
		o.failures.read(line)
		o.printed = o.printed || strings.Contains(line, o.wanted)
	}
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

// Write never fails, so that a full disk cannot leave the command blocked. close reports it.
func (o *output) Write(p []byte) (int, error) {
	if room := maxKept - o.size; room > 0 {
		o.keep(o.renamer.next(p[:min(room, int64(len(p)))]))
	}
	o.size += int64(len(p))
	o.digest.Write(p)
	// The counter passes on only the start of a long line.
	overlap := o.tail.raw[max(len(o.tail.raw)-len(o.wanted), 0):]
	o.printed = o.printed || bytes.Contains(slices.Concat(overlap, p), []byte(o.wanted))
	o.tail.write(p)
	o.counter.write(p)
	return len(p), nil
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
		o.keep(fmt.Appendf(nil, notice, o.size, o.shownTail()))
	}
	return errors.Join(o.fileErr, o.file.Close())
}

func (o *output) describe(r *Result) {
	r.Digest = hex.EncodeToString(o.digest.Sum(nil))
	r.Cut = o.size > maxKept
	r.Tail = o.shownTail()
	r.Tests = o.counter.counts()
	r.Failures = o.failures
	r.Printed = o.printed || o.wanted == ""
}

func (o *output) shownTail() string { return (&tail{raw: o.renamer.whole(o.tail.raw)}).text() }

// TailOf returns the end of output that was kept, as Result.Tail had it.
func TailOf(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, _ = file.Seek(-tailWindow, io.SeekEnd) // fails for a shorter file, which is then read whole
	raw, err := io.ReadAll(file)
	return (&tail{raw: raw}).text(), err
}
