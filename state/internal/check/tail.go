package check

import (
	"strings"
	"unicode/utf8"

	"github.com/notch/notch/state/internal/results"
)

const (
	tailLines = 30
	tailBytes = 3000
	// tailWindow leaves room for the colour codes and progress bars that cleaning removes.
	tailWindow = 64 << 10
)

// tail remembers at least the last tailWindow bytes written to it.
type tail struct{ raw []byte }

func (t *tail) write(p []byte) {
	t.raw = append(t.raw, p...)
	if len(t.raw) > 2*tailWindow {
		t.raw = append(t.raw[:0], t.raw[len(t.raw)-tailWindow:]...)
	}
}

func (t *tail) writeLine(line string) {
	t.raw = append(t.raw, line...)
	t.write([]byte{'\n'})
}

// lines returns the lines of the window as a terminal would leave them, without empty ones at either end.
func (t *tail) lines() []string {
	var all strings.Builder
	for line := range strings.Lines(string(t.raw[max(0, len(t.raw)-tailWindow):])) {
		all.WriteString(results.Plain(line) + "\n")
	}
	return strings.Split(strings.Trim(all.String(), "\n"), "\n")
}

// text returns the last few lines, without a final newline.
func (t *tail) text() string {
	lines := t.lines()
	text := strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
	if len(text) <= tailBytes {
		return text
	}
	text = text[len(text)-tailBytes:]
	// Drop the line that was cut, unless it is much of what there is.
	if i := strings.IndexByte(text, '\n'); 0 <= i && i < tailBytes/4 {
		return text[i+1:]
	}
	for !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}
