package check

import (
	"reflect"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

// Counts do not depend on how a pipe splits the output, and no line or name that is kept can steer a terminal.
func FuzzOutput(f *testing.F) {
	all, dir := loadSamples(f)
	for i, s := range all {
		f.Add(s.output, uint8(i))
	}
	f.Fuzz(func(t *testing.T, output string, size uint8) {
		var failures Failures
		split := newCounter(dir)
		split.each = func(line string) {
			if !utf8.ValidString(line) ||
				strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && unicode.IsControl(r) }) {
				t.Fatalf("%q is shown", line)
			}
			failures.read(line)
		}
		for rest := output; rest != ""; {
			n := min(len(rest), int(size)+1)
			split.write([]byte(rest[:n]))
			rest = rest[n:]
		}
		got, want := split.counts(), count(dir, output)
		if !reflect.DeepEqual(got, want) || len(failures.Names) > maxFailing {
			t.Fatalf("in pieces %+v, whole %+v, and %d names", got, want, len(failures.Names))
		}
	})
}
