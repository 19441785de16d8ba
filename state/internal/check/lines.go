package check

import (
	"bytes"

	"github.com/notch/notch/state/internal/results"
)

// maxLine is how much of a line is read. Every result and summary is far shorter.
const maxLine = 8 << 10

// lines is a writer that splits output into lines, and cleans each with results.Plain.
type lines struct {
	each    func(line string)
	started []byte
}

func (l *lines) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		part, after, ended := bytes.Cut(rest, []byte("\n"))
		l.gather(part)
		if ended {
			l.endLine()
		}
		rest = after
	}
	return len(p), nil
}

// gather keeps the start of a line. When there is no room, it first drops what
// a carriage return has overwritten, since a summary may follow a progress bar.
func (l *lines) gather(part []byte) {
	l.started = append(l.started, part...)
	if len(l.started) > maxLine {
		visible := l.started[bytes.LastIndexByte(bytes.TrimRight(l.started, "\r"), '\r')+1:]
		l.started = append(l.started[:0], visible[:min(len(visible), maxLine)]...)
	}
}

func (l *lines) endLine() {
	l.each(results.Plain(string(l.started)))
	l.started = l.started[:0]
}

// flush passes on a last line that has no newline.
func (l *lines) flush() {
	if len(l.started) > 0 {
		l.endLine()
	}
}
