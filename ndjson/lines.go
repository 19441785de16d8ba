// Package ndjson owns files of newline-delimited JSON that only grow: reading
// them line by line, and appending to them durably. It gives records no meaning.
package ndjson

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"iter"
)

// MaxRecord is the size of the largest record in bytes, without its line end.
const MaxRecord = 1 << 20

// ErrTooLarge reports a record of more than [MaxRecord] bytes.
var ErrTooLarge = errors.New("record is larger than 1 MiB")

const (
	bom = "\xef\xbb\xbf"
	// maxLine is the most bytes that a line holding a legal record can take.
	maxLine = len(bom) + MaxRecord + len("\r\n")
)

// Line is one line that is not blank. It need not be valid JSON.
type Line struct {
	// Number counts from 1, blank lines included.
	Number int
	// Data has no byte-order mark or line end. It is valid until the next line is read.
	Data []byte
	// Terminated is false for a last line that does not end in a newline.
	Terminated bool
	// Err is [ErrTooLarge] for an over-long line, whose Data is then empty.
	Err error
}

// Lines yields each line of r that is not blank. An over-long line hides no
// later one, and is not held in memory. The error is a failed read, which ends
// the sequence; the line that it interrupted is not yielded.
func Lines(r io.Reader) iter.Seq2[Line, error] {
	return func(yield func(Line, error) bool) {
		in := lineReader{from: bufio.NewReader(r)}
		for number := 1; ; number++ {
			raw, err := in.next()
			if err != nil && !errors.Is(err, io.EOF) {
				yield(Line{Number: number}, err)
				return
			}
			line := Line{Number: number, Data: content(raw), Terminated: err == nil}
			if len(line.Data) > MaxRecord {
				line.Data = nil
				line.Err = ErrTooLarge
			}
			blank := line.Err == nil && len(bytes.TrimSpace(line.Data)) == 0
			if !blank && !yield(line, nil) {
				return
			}
			if !line.Terminated {
				return
			}
		}
	}
}

type lineReader struct {
	from *bufio.Reader
	long []byte // gathers a line that outgrows the reader's buffer
}

// next returns a line with its end. Of one longer than maxLine it returns only
// enough to show that.
func (r *lineReader) next() ([]byte, error) {
	part, err := r.from.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return part, err
	}
	r.long = append(r.long[:0], part...)
	for errors.Is(err, bufio.ErrBufferFull) {
		part, err = r.from.ReadSlice('\n')
		if len(r.long) <= maxLine {
			r.long = append(r.long, part...)
		}
	}
	return r.long, err
}

// content strips a line's end and byte-order mark. Any line may carry a mark,
// since files get concatenated.
func content(line []byte) []byte {
	line = bytes.TrimPrefix(line, []byte(bom))
	line = bytes.TrimSuffix(line, []byte("\n"))
	return bytes.TrimSuffix(line, []byte("\r"))
}
